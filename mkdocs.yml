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
  - Start:
      - Overview: index.md
      - tutorial.md
      - egg.md
  - How to:
      - training.md
      - sweeps.md
      - paper.md
      - environments.md
      - own-agents.md
      - language-models.md
      - own-networks.md
      - own-game.md
      - own-data.md
      - frequencies.md
      - efficiency.md
      - channel.md
      - dialogue.md
      - populations.md
      - files.md
      - benchmark.md
      - baselines.md
      - cluster.md
  - Explanations:
      - game.md
      - concept-game.md
      - pitfalls.md
      - intervals.md
      - metrics.md
      - results.md
      - landmarks.md
      - architecture.md
  - Reference:
      - run-folder.md
      - Benchmark: reference-benchmark.md
      - Games and environments: reference.md
      - Language scores: reference-evaluation.md
      - Agents: reference-agents.md
      - Training: reference-training.md
