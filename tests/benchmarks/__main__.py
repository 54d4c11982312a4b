"""`make bench`: runs MemoryHub beside Mem0, and prints the figures of docs/benchmarks.md."""

import argparse
import json
import os
from functools import partial
from pathlib import Path

import django

from memoryhub.postgres.cluster import Cluster
from tests.support.server import Server

PARTS = ("accuracy", "capture", "speed", "imports", "load", "scale")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--locomo", type=Path, help="LoCoMo's JSON file; without it, the everyday set is timed"
    )
    parser.add_argument(
        "--everyday", type=Path, nargs="+", default=[], help="more sets in the everyday shape"
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--people", type=int, default=1000, help="for scale, with 1,000 memories each"
    )
    options = parser.parse_args()
    conversations = json.loads(options.locomo.read_bytes()) if options.locomo else []

    server = Server()
    server.run("fetchmodels")  # `serve` would start without the model for recall.
    with server:
        database = Cluster(server.data_dir).url
        os.environ |= {
            "MEMORYHUB_DATABASE_URL": database,
            "DJANGO_SETTINGS_MODULE": "memoryhub.settings",
        }
        django.setup()
        from tests.benchmarks import clients, report

        if "capture" in options.parts:
            report.capture_of(partial(clients.HttpPerson, server))
            report.llms_of(partial(clients.HttpPerson, server))
        if "accuracy" in options.parts:
            with clients.Mem0(database, server.folder) as mem0:
                report.accuracy_of(
                    partial(clients.HttpPerson, server),
                    partial(clients.Mem0Person, mem0),
                    conversations,
                    {path.stem: json.loads(path.read_bytes()) for path in options.everyday},
                )
            report.handbook_of(server)
        if "speed" in options.parts:
            with clients.Mem0(database, server.folder) as mem0:
                report.speed_of(server, mem0, conversations)
        if "imports" in options.parts:
            report.imports_of(server, conversations)
        if "load" in options.parts:
            report.load_of(server)
        if "scale" in options.parts:
            report.scale_of(server, conversations, options.people)


main()
