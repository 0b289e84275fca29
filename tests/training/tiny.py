"""A base model that is small enough to train in a test."""

import tokenizers
import torch
import transformers

from drive_stack.model.prompts import plan_example
from drive_stack.training.recipe import Recipe

LABELS = {"port": "left", "ease off a bit": "slower", "hello": "none"}
EXAMPLES = [plan_example(text, label) for text, label in LABELS.items()]


def save_base(folder, config):
    splits = tokenizers.pre_tokenizers
    bpe = tokenizers.Tokenizer(tokenizers.models.BPE())
    bpe.pre_tokenizer = splits.Sequence([splits.Digits(True), splits.ByteLevel(False)])
    bpe.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        special_tokens=["<end>"], initial_alphabet=splits.ByteLevel.alphabet(), show_progress=False
    )
    bpe.train_from_iterator([text for example in EXAMPLES for text in example], trainer)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=bpe, eos_token="<end>")
    tokenizer.save_pretrained(folder)
    config.update({"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 0})
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return Recipe(base=str(folder), rank=8, batch_size=3, learning_rate=0.01)


def tiny_llama(folder):
    config = transformers.LlamaConfig(
        hidden_size=128,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.1,
    )
    return save_base(folder, config)
