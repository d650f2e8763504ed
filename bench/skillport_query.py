"""Prints the CPU seconds that one skillport query takes in a running process. Arguments: skills, queries, scratch."""

import json
import re
import sys
import time
from pathlib import Path

from skillport.modules.indexing import build_index  # type: ignore[import-not-found,import-untyped,unused-ignore]
from skillport.modules.indexing.internal.lancedb import (  # type: ignore[import-not-found,import-untyped,unused-ignore]
    IndexStore,
)
from skillport.shared.config import Config  # type: ignore[import-not-found,import-untyped,unused-ignore]

skills, lines, scratch = map(Path, sys.argv[1:])
config = Config(skills_dir=skills, db_path=scratch / "skills.lancedb", meta_dir=scratch)
build_index(config=config, force=True)
store = IndexStore(config)
# Its query parser refuses punctuation.
queries = [re.sub(r"\W+", " ", json.loads(line)["query"]).lower() for line in lines.read_text().splitlines()[::10]]
assert store.search(queries[0], limit=5)
start = time.process_time()
for query in queries:
    store.search(query, limit=5)
print((time.process_time() - start) / len(queries))
