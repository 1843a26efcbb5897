"""Fuzz one layer with atheris: `python -m benchmarks.trust.fuzz LAYER [libFuzzer options]`.

A crash does not end the run: each distinct one is printed once, with the input that caused it.
"""

import sys
import traceback
from random import Random

import atheris

with atheris.instrument_imports(include=["symcheck.documents", "symcheck.syntax", "symcheck.notation"]):
    from tests.trust import garbling

LAYER = garbling.LAYERS[sys.argv[1]]
crashes = set()


def mutate(data, max_size, seed):
    random = Random(seed)
    if random.random() < 0.2:
        return atheris.Mutate(data, max_size)
    text = data.decode(errors="ignore") if random.random() < 0.9 else ""
    return garbling.garbled(text, LAYER, random).encode()[:max_size]


def try_input(data):
    text = data.decode(errors="ignore")
    try:
        LAYER.run(text)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        if (place := (type(error), frame.filename, frame.lineno)) not in crashes:
            crashes.add(place)
            print(f"CRASH {error!r:.150} at {frame.filename}:{frame.lineno} on {text!r}", flush=True)


if __name__ == "__main__":
    options = ["-max_len=900", "-len_control=0", "-timeout=60", "-seed=1", "-print_final_stats=1", *sys.argv[2:]]
    atheris.Setup([sys.argv[0], *options], try_input, custom_mutator=mutate)
    atheris.Fuzz()
