site_name: hrg-env
site_description: Games, agents and scores for research on emergent communication
strict: true
use_directory_urls: false
exclude_docs: |
  site_hooks.py
  __pycache__/
hooks: [docs/site_hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, training]
          options:
            show_root_heading: true
            show_source: false
            merge_init_into_class: true
            separate_signature: true
            docstring_section_style: list
            docstring_options: {warnings: false}  # one entry may describe two arguments
            filters: public

nav:
  - The short path:
      - Overview: index.md
      - tutorial.md
      - own-agents.md
      - benchmark.md
      - training.md
      - sweeps.md
      - paper.md
      - language-models.md
      - files.md
      - pitfalls.md
  - Change one thing:
      - own-game.md
      - own-data.md
      - frequencies.md
      - efficiency.md
      - channel.md
      - dialogue.md
      - own-networks.md
      - populations.md
  - Results:
      - landmarks.md
      - results.md
  - Reference:
      - game.md
      - concept-game.md
      - environments.md
      - metrics.md
      - intervals.md
      - baselines.md
      - run-folder.md
      - cluster.md
      - The benchmark in detail: reference-benchmark.md
      - egg.md
      - architecture.md
  - Python reference:
      - Games and environments: reference.md
      - Language scores: reference-evaluation.md
      - Agents: reference-agents.md
      - Training: reference-training.md
