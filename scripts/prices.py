"""Rewrites the built-in prices from the table in a LiteLLM wheel, which is only unzipped.

pip download --no-deps --only-binary :all: litellm
python scripts/prices.py litellm-*.whl
"""

import datetime
import json
import re
import sys
import zipfile
from pathlib import Path

TABLE = "litellm/model_prices_and_context_window_backup.json"
OUTPUT = Path(__file__).parent.parent / "core/src/spending/prices.json"

# The makers' own prices. Models that a maker has retired stay on at its cloud partners.
SOURCES = [
    r"(claude|gpt|o\d|codex|deepseek-)[^/]*",
    r"(gemini/gemini|xai/grok|deepseek/|moonshot/kimi|zai/glm|minimax/|dashscope/qwen).*",
    r"mistral/(devstral|codestral|magistral|mistral-(large|medium|small|vibe)).*",
]
RETIRED = r"anthropic\.claude-.*-\d{8}-v\d:0|vertex_ai/gemini-[^/]*"
NOT_FOR_CODE = r"audio|search|tts|omni|vision|-vl-|robotics|computer-use|beta|health|law|gpt-3"
RATE = (
    r"((input|output)_cost_per(_reasoning)?_token|cache_(read|creation)_input_token_cost)"
    r"(_above_1hr)?(_above_\d+k_tokens)?(_priority|_flex|_ultrafast)?"
)


def rates(entry):
    kept = {key: value for key, value in sorted(entry.items()) if re.fullmatch(RATE, key)}
    if "tiered_pricing" in entry:
        kept["tiered_pricing"] = entry["tiered_pricing"]
    if fast := entry.get("provider_specific_entry", {}).get("fast"):
        kept["provider_specific_entry"] = {"fast": fast}
    return kept


def undated(name):
    return re.sub(r"[-@]20\d\d-?\d\d-?\d\d$", "", name)


def main(wheel):
    table = json.loads(zipfile.ZipFile(wheel).read(TABLE))
    models = {}
    for pattern in [*SOURCES, RETIRED]:
        known = {undated(name) for name in models}
        for key, entry in table.items():
            name = re.sub(r"^.*/|^anthropic\.|-v\d:0$", "", key).lower()
            if (
                re.fullmatch(pattern, key)
                and undated(name) not in known
                and not re.search(NOT_FOR_CODE, name)
                and entry.get("mode") in ("chat", "responses")
                # LiteLLM writes zero where it knows no price.
                and (entry.get("output_cost_per_token") or "tiered_pricing" in entry)
            ):
                models[name] = rates(entry)
    about = {
        "source": f"LiteLLM {wheel.name.split('-')[1]}",
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
    }
    entries = [("_about", about)] + [
        (name, entry)
        for name, entry in sorted(models.items())
        if name == undated(name) or entry != models.get(undated(name))
    ]
    lines = (f'"{name}":{json.dumps(entry, separators=(",", ":"))}' for name, entry in entries)
    OUTPUT.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
