"""Writes a downloaded model of the Llama family as a GGUF file for llama.cpp: `convert.py FOLDER FILE`.

llama.cpp's own converter needs PyTorch, which is many times the size of the model.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy bfloat16)
import numpy as np
from safetensors import safe_open


def describe(writer, config):
    heads, width = config["num_attention_heads"], config["hidden_size"]
    for add, value in [
        (writer.add_context_length, config["max_position_embeddings"]),
        (writer.add_embedding_length, width),
        (writer.add_block_count, config["num_hidden_layers"]),
        (writer.add_feed_forward_length, config["intermediate_size"]),
        (writer.add_head_count, heads),
        (writer.add_head_count_kv, config["num_key_value_heads"]),
        (writer.add_layer_norm_rms_eps, config["rms_norm_eps"]),
        (writer.add_rope_dimension_count, width // heads),
        (writer.add_rope_freq_base, config["rope_theta"]),
        (writer.add_bos_token_id, config["bos_token_id"]),
        (writer.add_eos_token_id, config["eos_token_id"]),
    ]:
        add(value)


def add_vocabulary(writer, tokenizer):
    tokens = [token for token, _ in sorted(tokenizer["model"]["vocab"].items(), key=lambda entry: entry[1])]
    control = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [" ".join(pair) if isinstance(pair, list) else pair for pair in tokenizer["model"]["merges"]]
    )


def interleaved(weights, head_size):
    """The hub keeps the two halves of each head's rotary pairs apart; llama.cpp wants each pair side by side."""
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    return weights[np.concatenate([start + within_head for start in range(0, len(weights), head_size)])]


def convert(folder, target):
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(target, "llama")
    describe(writer, config)
    add_vocabulary(writer, json.loads((folder / "tokenizer.json").read_text()))
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(folder / "model.safetensors", "numpy") as tensors:
        for key in tensors.keys():  # noqa: SIM118 (not a dict)
            name, weights = names.get_name(key, try_suffixes=[".weight"]), tensors.get_tensor(key).astype(np.float32)
            if name.endswith(("attn_q.weight", "attn_k.weight")):
                weights = interleaved(weights, config["hidden_size"] // config["num_attention_heads"])
            kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim > 1 else gguf.GGMLQuantizationType.F32
            writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
