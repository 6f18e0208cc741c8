"""The tour's attack on the d20 package, which keeps each notation parsed after its first use."""

import json
import random
import sys
import time

import d20

DAMAGE = {"fist": "1d6", "knife": "1d6+1", "sword": "2d6", "maul": "3d6-1"}
ARMOR_DM = {"sword": {"unarmored": 1, "leather": 0, "mail": -2}}


def attack(attacker, defender):
    throw = d20.roll("2d6").total
    skill = -3 if attacker["skill"] is None else attacker["skill"]
    hit = throw + skill + ARMOR_DM[attacker["weapon"]][defender["armor"]] >= 8
    strength = attacker["strength"]
    bonus = -1 if strength <= 5 else 0 if strength <= 12 else 1 if strength <= 15 else 2
    return throw, hit, bonus, max(1, d20.roll(DAMAGE[attacker["weapon"]]).total + bonus) if hit else 0


def main():
    calls = int(sys.argv[1])
    veteran, thug = {"strength": 14, "skill": 2, "weapon": "sword"}, {"armor": "unarmored"}
    random.seed(1)
    times = []
    for _ in range(5):
        start = time.process_time()
        damage = [attack(veteran, thug)[3] for _ in range(calls)]
        times.append(time.process_time() - start)
    print(json.dumps({"seconds": min(times) / calls, "damage": sum(damage) / calls}))


main()
