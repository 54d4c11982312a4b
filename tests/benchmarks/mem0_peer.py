"""Runs in Mem0's venv. Reads one JSON call a line, and writes its result, timed in process."""

import json
import logging
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from mem0 import Memory

logging.disable(logging.WARNING)
replies, sys.stdout = sys.stdout, sys.stderr
store = Memory.from_config(
    {
        "vector_store": {
            "provider": "pgvector",
            # Its HNSW index is filtered by person afterwards, and loses results whenever the
            # planner takes it.
            "config": {
                "connection_string": sys.argv[1],
                "embedding_model_dims": 384,
                "maxconn": 8,
                "hnsw": False,
            },
        },
        "embedder": {
            "provider": "huggingface",
            "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"},
        },
        # Mem0 insists on one, but with infer=False never calls it.
        "llm": {
            "provider": "openai",
            "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"},
        },
    }
)


def add_all(person, texts):
    return [store.add(text, user_id=person, infer=False)["results"][0]["id"] for text in texts]


def top(person, query):
    return [
        found["id"]
        for found in store.search(query, filters={"user_id": person}, top_k=5)["results"]
    ]


def seconds_each(person, queries, clients):
    def timed(query):
        start = time.perf_counter()
        top(person, query)
        return time.perf_counter() - start

    with ThreadPoolExecutor(clients) as threads:
        return list(threads.map(timed, queries))


for line in sys.stdin:
    action, *arguments = json.loads(line)
    result = {"add_all": add_all, "top": top, "seconds_each": seconds_each}[action](*arguments)
    print(json.dumps(result), file=replies, flush=True)
