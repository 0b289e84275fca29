"""Vision-language models with random weights, small enough to run and train in a test."""

import tokenizers
import torch
import transformers

from drive_stack.probes.query import Priors, Query

TEMPLATE = (
    "{% for turn in messages %}{{ turn.role }}:"
    "{% if turn.content is string %}{{ turn.content }}{% else %}{% for part in turn.content %}"
    "{{ '<image>' if part.type == 'image' else part.text }}{% endfor %}{% endif %}<end>"
    "{% endfor %}{{ 'assistant:' if add_generation_prompt }}"
)
LAYERS, IMAGE_TOKENS = 2, 4
_SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
_VISION = {**_SIZES, "num_hidden_layers": 1, "image_size": 32, "patch_size": 16}


def save_smol(folder):
    """Of SmolVLM's family, whose image features are remembered."""
    images = transformers.Idefics3ImageProcessorPil(max_image_size={"longest_edge": 32})
    processor = transformers.Idefics3Processor(images, _tokenizer(), IMAGE_TOKENS, TEMPLATE)
    parts = _parts(processor.tokenizer)
    return _save(folder, processor, transformers.Idefics3Config(**parts, scale_factor=1))


def save_llava(folder):
    """Of another family, which gets no special treatment."""
    images = transformers.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32)
    processor = transformers.LlavaProcessor(images, _tokenizer(), 16, chat_template=TEMPLATE)
    return _save(folder, processor, transformers.LlavaConfig(**_parts(processor.tokenizer)))


def _tokenizer():
    splits = tokenizers.pre_tokenizers
    bpe = tokenizers.Tokenizer(tokenizers.models.BPE())
    bpe.pre_tokenizer, bpe.decoder = splits.ByteLevel(False), tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        special_tokens=["<end>", "<pad>", "<image>"],
        initial_alphabet=splits.ByteLevel.alphabet(),
        show_progress=False,
    )
    bpe.train_from_iterator([Query(None, Priors()).prompt], trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe, eos_token="<end>", pad_token="<pad>"
    )


def _parts(tokenizer):
    text = {**_SIZES, "num_hidden_layers": LAYERS, "vocab_size": len(tokenizer)}
    text |= {"eos_token_id": 0, "pad_token_id": 1, "initializer_range": 0.3}
    return {"text_config": text, "vision_config": dict(_VISION), "image_token_id": 2}


def _save(folder, processor, config):
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder
