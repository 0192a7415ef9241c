"""Servers on loopback: a canned HTTP one, and a real llama-server."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.request import urlopen

import gguf

from cellsleuth.agent.architecture import read_architecture
from cellsleuth.agent.weights import Weights


@contextmanager
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@contextmanager
def canned_server(status, body, fails_after=None):
    """Yields its URL, and the list of the requests' paths and headers."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append((self.path, self.headers))
            self.send_response(404 if fails_after and len(requests) > fails_after else status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


@contextmanager
def llama_server(program, checkpoint, folder):
    write_gguf(checkpoint, folder / "model.gguf")
    (folder / "template.jinja").write_text(checkpoint.chat_template)
    with dead_url() as url:
        port = url.rpartition(":")[2]
    command = [program, "--jinja", "--offline", "--host", "127.0.0.1", "--port", port]
    command += ["-m", "model.gguf", "--chat-template-file", "template.jinja"]
    command += ["--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--predict", "300"]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not _healthy(url):
            assert server.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.2)
        yield f"{url}/v1"
    finally:
        server.kill()
        server.wait()


def _healthy(url):
    try:
        with urlopen(f"{url}/health", timeout=5):
            return True
    except OSError:
        return False


def write_gguf(checkpoint, path):
    """A SmolLM2 checkpoint, with its adapter merged, in llama.cpp's format."""
    config, weights = checkpoint.settings("config.json"), Weights(checkpoint)
    shape = read_architecture(config)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(shape.layers)
    writer.add_context_length(shape.context)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.kv_heads)
    writer.add_layer_norm_rms_eps(shape.norm_epsilon)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    vocabulary = gguf.BpeVocab(checkpoint.base)
    controls = {token["id"] for token in checkpoint.settings("tokenizer.json")["added_tokens"]}
    tokens = sorted(vocabulary.vocab, key=vocabulary.vocab.get)
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types(
        [kinds.CONTROL if i in controls else kinds.NORMAL for i in range(len(tokens))]
    )
    gguf.SpecialVocab(checkpoint.base, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)
    for name, renamed in gguf.get_tensor_name_map(
        gguf.MODEL_ARCH.LLAMA, shape.layers
    ).mapping.items():
        if f"{name}.weight" not in weights:
            continue
        tensor = weights[f"{name}.weight"]
        if name.endswith(("q_proj", "k_proj")):
            # llama.cpp rotates adjacent pairs, where transformers rotates the two halves.
            halves = tensor.reshape(-1, 2, shape.head_size // 2, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(f"{renamed[1]}.weight", tensor.astype("f2" if tensor.ndim > 1 else "f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
