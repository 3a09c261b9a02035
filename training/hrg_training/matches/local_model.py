"""A `transformers` model in this process, by its name on the hub or from a folder."""

import copy
import re
from collections.abc import Sequence
from functools import cached_property
from inspect import signature
from typing import Any

import torch

from hrg_env import InputError
from hrg_training.matches.calls import Reply
from hrg_training.matches.seats import Keep, Question, Seat
from hrg_training.matches.settings import ModelSettings

_MAX_TOKENS = 64
_BATCH = 8
# In place of the model's own. A repetition penalty would hit the allowed words, which a prompt
# lists, and transformers samples from only the 50 likeliest tokens unless told otherwise.
_DECODING = {"num_beams": 1, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}
_SAMPLING = {"do_sample": True, "top_k": 0, "top_p": 1.0}
_ENDS_OF_A_FIELD = ("\n", " |")  # a model without a chat template goes on as in a memory's lines


class LocalModel:
    """Writes replies, and scores a continuation. It runs on a GPU if there is one."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        self._name, self._settings = name, settings

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        """The tokenizer and the network. No code from the model's files is run."""
        import transformers as hf

        options: dict[str, Any] = {"trust_remote_code": False}
        has_gpu = torch.cuda.is_available()
        try:
            has_encoder = hf.AutoConfig.from_pretrained(self._name, **options).is_encoder_decoder
            kind = hf.AutoModelForSeq2SeqLM if has_encoder else hf.AutoModelForCausalLM
            dtype = "auto" if has_gpu else torch.float32  # half precision is slow on most CPUs
            network: Any = kind.from_pretrained(self._name, dtype=dtype, **options)
            options["padding_side"] = "right" if has_encoder else "left"
            tokenizer = hf.AutoTokenizer.from_pretrained(self._name, **options)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"The model {self._name!r} cannot be loaded: {cause}") from error
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer, network.to("cuda" if has_gpu else "cpu").eval()

    @torch.no_grad()
    def write(self, prompts: Sequence[str], seed: int) -> list[Reply]:
        """A reply to each prompt, in one batch. A chat model gets it as the user's message."""
        tokenizer, network = self.loaded
        most = self._settings.max_tokens or _MAX_TOKENS
        options: dict[str, Any] = {"max_new_tokens": most, "do_sample": False, **_DECODING}
        if temperature := self._settings.temperature:
            options |= {"temperature": temperature, **_SAMPLING}
        if is_chat := bool(tokenizer.chat_template):
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            prompts = tokenizer.apply_chat_template(
                chats, add_generation_prompt=True, tokenize=False
            )
        continues = not (is_chat or network.config.is_encoder_decoder)
        if continues:
            options |= {"stop_strings": _ENDS_OF_A_FIELD, "tokenizer": tokenizer}
        inputs = self._batch(prompts, add_special_tokens=not is_chat)
        self._check_fits(inputs["input_ids"].shape[1] + most)
        with torch.random.fork_rng(devices=[network.device] * (network.device.type == "cuda")):
            torch.manual_seed(seed)
            tokens = network.generate(**inputs, pad_token_id=tokenizer.pad_token_id, **options)
        tokens = tokens[
            :, 1 if network.config.is_encoder_decoder else inputs["input_ids"].shape[1] :
        ]
        ends = torch.tensor(network.generation_config.eos_token_id or tokenizer.eos_token_id)
        replies = []
        for row in tokens.cpu():
            text, rest = tokenizer.decode(row, skip_special_tokens=True), []
            if continues:
                text, *rest = re.split("|".join(map(re.escape, _ENDS_OF_A_FIELD)), text)
            replies.append(Reply(text, cut_off=not (rest or torch.isin(row, ends).any())))
        return replies

    @torch.no_grad()
    def score(self, prompts: Sequence[str], continuation: str) -> list[float]:
        """The log-probability of the `continuation` after each of the prompts."""
        tokenizer, network = self.loaded
        if not network.config.is_encoder_decoder:
            return self._score_after_shared_start(prompts, continuation)
        inputs = self._batch(prompts)
        self._check_fits(inputs["input_ids"].shape[1])
        # Without the end token: a message may name only a part of what the model would go on with.
        tokens = tokenizer(text_target=continuation.strip(), add_special_tokens=False)["input_ids"]
        labels = torch.tensor([tokens] * len(prompts), device=network.device)
        return list(_log_probability(network(**inputs, labels=labels).logits, labels).tolist())

    def _score_after_shared_start(self, prompts: Sequence[str], continuation: str) -> list[float]:
        """The prompts begin with the same memory, which the network reads only once."""
        tokenizer, network = self.loaded
        # A continuation's tokens depend on what it follows, so the two are tokenised together.
        texts = tokenizer([prompt + continuation for prompt in prompts])["input_ids"]
        starts = list(map(len, tokenizer(list(prompts))["input_ids"]))
        self._check_fits(max(map(len, texts)))
        shared = 0
        while shared < min(starts) - 1 and len({text[shared] for text in texts}) == 1:
            shared += 1
        rows = [torch.tensor([text], device=network.device) for text in texts]
        cache = network.base_model(rows[0][:, :shared]).past_key_values if shared else None
        # transformers is renaming this argument, and would silently ignore the wrong name.
        name = "cache" if "cache" in signature(network.forward).parameters else "past_key_values"
        scores = []
        for row, start in zip(rows, starts, strict=True):
            logits = network(row[:, shared:-1], **{name: copy.deepcopy(cache)}).logits
            scores.append(_log_probability(logits[:, start - shared - 1 :], row[:, start:]).item())
        return scores

    def _batch(self, prompts: Sequence[str], **options: Any) -> Any:
        tokenizer, network = self.loaded
        options |= {"padding": True, "return_tensors": "pt", "return_token_type_ids": False}
        return tokenizer(list(prompts), **options).to(network.device)

    def _check_fits(self, tokens: int) -> None:
        most = getattr(self.loaded[1].config, "max_position_embeddings", None)
        if most and tokens > most:
            raise InputError(
                f"A prompt and its reply may take {tokens:,} tokens, and {self._name} reads "
                f"{most:,}: take a shorter memory (--memory N), or fewer candidates."
            )


class LocalSeat(Seat):
    """Scores one round's candidates at a time, and writes replies in batches."""

    player: LocalModel

    def __init__(self, name: str, settings: ModelSettings) -> None:
        label = settings.describe(f"hf:{name}")
        super().__init__(LocalModel(name, settings), label, "", settings.concurrency or _BATCH)

    def load(self) -> None:
        self.player.loaded  # noqa: B018 (it is kept)

    def ask(self, questions: Sequence[Question], keep: Keep) -> None:
        written = [question for question in questions if not self.scores(question)]
        for question in filter(self.scores, questions):
            keep(question, self.reply(question))
        for start in range(0, len(written), self.concurrency):
            batch = written[start : start + self.concurrency]
            seed = int(batch[0].rng().integers(2**62))
            replies = self.player.write([question.prompt for question in batch], seed)
            for question, reply in zip(batch, replies, strict=True):
                keep(question, reply)


def _log_probability(logits: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
    """[B] of the `tokens` [B, T] under the `logits` [B, T, V] that predict them."""
    return logits.float().log_softmax(-1).gather(-1, tokens[..., None]).sum((1, 2))
