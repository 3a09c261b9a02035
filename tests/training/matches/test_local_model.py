"""An `hf:` seat, with tiny random models that are made here."""

import json

import pytest
import torch

from hrg_env import GameConfig, InputError
from hrg_training import play_match
from hrg_training.matches.local_model import LocalModel
from hrg_training.matches.settings import ModelSettings

PROMPTS = ["a b c d red", "a b c blue blue d", "a b c"]


@pytest.fixture(scope="module", params=["decoder", "encoder-decoder"])
def folder(request, tmp_path_factory):
    import tokenizers
    import transformers as hf

    listed = "<pad> <end> ? a b c d 1 2 red blue | abcdef"  # stop strings need the last two
    words = {word: i for i, word in enumerate(listed.split())}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, unk_token="?"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=splitter, pad_token="<pad>", eos_token="<end>"
    )
    shared = {"vocab_size": len(words), "pad_token_id": 0, "eos_token_id": 1}
    torch.manual_seed(0)
    if request.param == "decoder":
        sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1, "n_positions": 300}
        config = hf.GPT2Config(**sizes, **shared, bos_token_id=1, initializer_range=1.0)
        network = hf.GPT2LMHeadModel(config)
    else:
        sizes = {"d_model": 8, "d_kv": 8, "d_ff": 8, "num_layers": 1, "num_heads": 1}
        config = hf.T5Config(**sizes, **shared, decoder_start_token_id=0)
        network = hf.T5ForConditionalGeneration(config)
    path = tmp_path_factory.mktemp("model")
    network.save_pretrained(path)
    tokenizer.save_pretrained(path)
    return str(path)


def test_scores_equal_the_models_own_loss(folder):
    model = LocalModel(folder, ModelSettings())
    (tokenizer, network), expected = model.loaded, []
    for prompt in PROMPTS:
        inputs, labels = tokenizer.encode(prompt), tokenizer.encode("red d")
        if not network.config.is_encoder_decoder:
            inputs, labels = inputs + labels, [-100] * len(inputs) + labels
        expected.append(
            -2 * network(torch.tensor([inputs]), labels=torch.tensor([labels])).loss.item()
        )
    assert model.score(PROMPTS, " red d") == pytest.approx(expected, abs=1e-4)
    assert len(set(expected)) == 3


def test_a_batch_writes_what_each_prompt_would_alone(folder):
    model = LocalModel(folder, ModelSettings(max_tokens=5))
    replies = model.write(PROMPTS, 0)
    assert replies == [model.write([prompt], 0)[0] for prompt in PROMPTS]
    assert all(reply.cut_off for reply in replies if len(reply.text.split()) == 5)
    sampling = LocalModel(folder, ModelSettings(max_tokens=5, temperature=50))
    assert sampling.write(PROMPTS, 0) == sampling.write(PROMPTS, 0) != sampling.write(PROMPTS, 1)


def test_a_models_own_decoding_settings_change_no_reply(folder):
    for temperature in 0, 5:
        model = LocalModel(folder, ModelSettings(max_tokens=5, temperature=temperature))
        expected = model.write(PROMPTS, 0)
        model.loaded[1].generation_config.update(repetition_penalty=9.0, top_k=2, top_p=0.1)
        assert model.write(PROMPTS, 0) == expected


def test_a_local_model_writes_messages_and_scores_candidates(folder, tmp_path):
    options = {"rounds": 0, "test_rounds": 3, "language": "words", "max_tokens": 2}
    run = play_match("scripted", f"hf:{folder}", out=tmp_path, **options)
    last = json.loads((tmp_path / "seed-0/calls.jsonl").read_text().splitlines()[-1])
    assert last["scores"][int(last["reply"]) - 1] == max(last["scores"])
    assert (run.results["calls"]["receiver"], len(last["scores"])) == (6, 11)
    run = play_match(f"hf:{folder}", f"hf:{folder}", **options)
    assert run.results["calls"]["sender"] >= 3


def test_refusals(folder, tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        play_match("scripted", f"hf:{tmp_path}", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    if "gpt2" in LocalModel(folder, ModelSettings()).loaded[1].config.model_type:
        with pytest.raises(InputError, match="reads 300: take a shorter memory"):
            play_match("scripted", f"hf:{folder}", GameConfig(distractors=1), test_rounds=0)
