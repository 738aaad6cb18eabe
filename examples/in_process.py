from affray.hosting import Host

with Host("sqlite:fights.db") as host:
    fight = host.create("troll", bots={"monsters": "sensible"}, time_limit=60).fight
    for view in host.subscribe(fight, "party"):
        for told in view.events:
            print(told.sentence)
        if view.outcome != "ongoing":
            break
        for request in view.yours:
            if request.kind == "choose":
                answer = {"type": "choose", "answer": request.default}
            else:
                attack = {"targets": ["troll"], "goals": ["close"]}
                answer = {"type": "declare", "declaration": attack}
            host.send(fight, "party", {**answer, "actor": request.actor, "request": request.id})
