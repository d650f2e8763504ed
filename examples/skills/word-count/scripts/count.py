"""Reads {"text": ...} on standard input, and prints its counts."""

import json
import re
import sys

text: str = json.load(sys.stdin)["text"]
words = re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+(?:['-][^\W\u4e00-\u9fff]+)*", text)
print(json.dumps({"words": len(words), "characters": len(text)}))
