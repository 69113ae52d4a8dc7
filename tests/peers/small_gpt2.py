"""A small GPT-2 from transformers, and single kernels, for `cagtp record` to look into.

python3 small_gpt2.py train|decode|replay|loader|wave|kernels... [--profile FILE.json]

Each part prints a digest of its result and its time, and lies in an NVTX range of its name. With
--profile, torch.profiler's GPU time by operator is written to the file.
"""

import contextlib
import hashlib
import json
import sys
import time

import torch
import torch.nn.functional as F
import transformers

STEPS = 8
VOCABULARY = 4096


def model():
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        n_layer=2, n_embd=512, n_head=8, vocab_size=VOCABULARY, bos_token_id=0, eos_token_id=0
    )
    config._attn_implementation = "eager"
    return transformers.GPT2LMHeadModel(config).cuda()


def tokens(rows, columns):
    return torch.randint(VOCABULARY, (rows, columns)).cuda()


def train(stall=0.0):
    gpt2 = model().train()
    optimizer = torch.optim.AdamW(gpt2.parameters(), fused=True)

    def batches():
        for _ in range(STEPS):
            with torch.profiler.record_function("load batch"):
                time.sleep(stall)
                batch = tokens(8, 256)
            yield batch

    for step, batch in enumerate(batches()):
        if step == STEPS - 1:
            torch.cuda.profiler.start()
        with torch.cuda.nvtx.range("step"):
            loss = gpt2(batch, labels=batch).loss
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            loss.item()
    torch.cuda.profiler.stop()
    return torch.cat([each.flatten() for each in gpt2.parameters()])


def loader():
    return train(stall=0.008)


@torch.no_grad()
def decode():
    gpt2 = model().eval()
    result = gpt2(tokens(1, 16))
    for _ in range(4 * STEPS):
        result = gpt2(result.logits[:, -1:].argmax(-1), past_key_values=result.past_key_values)
    return result.logits


@torch.no_grad()
def replay():
    gpt2 = model().eval()
    batch = tokens(4, 128)
    mask = torch.full((128, 128), -1e9, device="cuda").triu(1)[None, None]
    gpt2(batch, attention_mask=mask, use_cache=False)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        logits = gpt2(batch, attention_mask=mask, use_cache=False).logits
    with torch.cuda.nvtx.range("replays"):
        for _ in range(STEPS):
            graph.replay()
    return logits


def wave():
    """A GEMM with one tile more than the GPU has SMs."""
    from wave_gemm import multiply

    sms = torch.cuda.get_device_properties(0).multi_processor_count
    torch.manual_seed(0)
    left = torch.randn(128 * (sms + 1), 16384, device="cuda", dtype=torch.float16)
    right = torch.randn(16384, 256, device="cuda", dtype=torch.float16)
    for _ in range(10 * STEPS):
        result = multiply(left, right).relu()
    return result


def kernels():
    torch.manual_seed(0)
    square = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
    heads = square.view(8, 16, 2048, 64)[:4]
    long = square.repeat(2, 2)
    results = []
    for name, job in {
        "gemm": lambda: square @ square,
        "attention": lambda: F.scaled_dot_product_attention(heads, heads, heads, is_causal=True),
        "softmax": lambda: square.softmax(-1),
        "add": lambda: long + long,
    }.items():
        events = [torch.cuda.Event(enable_timing=True) for _ in range(2)]
        for event in events:
            for _ in range(10):
                result = job()
            event.record()
        torch.cuda.synchronize()
        print(f"  {name}: {events[0].elapsed_time(events[1]) * 100:.1f} us")
        results.append(result.flatten())
    return torch.cat(results)


def run(parts):
    for part in parts:
        began = time.perf_counter()
        with torch.cuda.nvtx.range(part):
            result = globals()[part]().detach().float().cpu()
        digest = hashlib.sha256(result.numpy().tobytes()).hexdigest()[:16]
        print(f"{part}: {digest} in {time.perf_counter() - began:.2f} s", flush=True)


def main(words):
    profiled = "--profile" in words
    with torch.profiler.profile() if profiled else contextlib.nullcontext() as profiler:
        run(words[:-2] if profiled else words)
    if profiled:
        times = {}
        for event in profiler.events():
            for kernel in event.kernels:
                if not kernel.name.startswith(("Memcpy", "Memset")):
                    times[event.name] = times.get(event.name, 0) + 1000 * kernel.duration
        with open(words[-1], "w") as file:
            json.dump(times, file)


if __name__ == "__main__":
    main(sys.argv[1:])
