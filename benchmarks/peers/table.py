"""A decision table on zen-engine, by each way of calling it. The fastest is reported."""

import json
import sys
import time

import zen


def model(rows):
    table = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": name} for name in ("kind", "score")],
        "outputs": [{"id": "bonus", "name": "bonus", "field": "bonus"}],
        "rules": [
            {"_id": str(index), "kind": json.dumps(kind), "score": f"[{low}..{high}]", "bonus": str(bonus)}
            for index, (kind, low, high, bonus) in enumerate(rows)
        ],
    }
    nodes = [
        {"id": "in", "type": "inputNode", "name": "in"},
        {"id": "table", "type": "decisionTableNode", "name": "table", "content": table},
        {"id": "out", "type": "outputNode", "name": "out"},
    ]
    edges = [{"id": "a", "sourceId": "in", "targetId": "table"}, {"id": "b", "sourceId": "table", "targetId": "out"}]
    return {"nodes": nodes, "edges": edges}


def main():
    given = json.load(sys.stdin)
    asked = [{"kind": kind, "score": score} for kind, score in given["asked"]]
    content = zen.ZenDecisionContent(json.dumps(model(given["rows"])))
    decision = zen.ZenEngine().create_decision(content)
    loading = zen.ZenEngine({"loader": lambda key: content})
    ways = {
        "one decision kept": lambda: [decision.evaluate(one)["result"]["bonus"] for one in asked],
        "loader": lambda: [loading.evaluate("table", one)["result"]["bonus"] for one in asked],
    }
    if hasattr(loading, "evaluate_batch"):
        static = zen.ZenEngine({"loader": {"type": "static", "content": {"table": model(given["rows"])}}})
        requests = [{"key": "table", "context": one} for one in asked]
        ways["static loader"] = lambda: [static.evaluate("table", one)["result"]["bonus"] for one in asked]
        ways["batch"] = lambda: [done["data"]["result"]["bonus"] for done in static.evaluate_batch(requests)]
    timed = []
    for way, work in ways.items():
        for _ in range(3):
            start = time.process_time()
            answers = work()
            timed.append(((time.process_time() - start) / len(asked), way, answers))
    seconds, way, answers = min(timed)
    print(json.dumps({"seconds": seconds, "way": way, "answers": answers}))


main()
