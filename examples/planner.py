"""A planner for `exactmdp infer` and `exactmdp confirm`, whose world is the model file it is given.

exactmdp infer taxicab.json --planner "python planner.py taxicab.json"
"""

import json
import sys

import exactmdp

world = exactmdp.load(sys.argv[1])

for line in sys.stdin:
    reward = json.loads(line)["reward"]  # state -> action -> a number as text, such as "-3/8"
    optimal = exactmdp.solve(world, reward, terminal_reward="forever").optimal
    policy = {state: min(actions) for state, actions in optimal.items()}
    print(json.dumps({"policy": policy}), flush=True)  # noqa: T201
