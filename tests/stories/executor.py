from amem.work.tasks.proposing import propose


def tell(a, shell, tmp_path):
    with a.open() as memory:
        task = propose(memory._store, "Mend the build", memory.projects.current().key)
    shell("task run", code=1)
    shell("config set", "executor.command", "git --version")
    shell("config set", "executor.attempts", "1")
    shell("task approve", task, "--accept", "git no-such-command")
    assert shell("task run")[0]["needs_person"]
    shell("task approve", task, "--accept", "git --version")
    shell("task retry", task)
    assert shell("task run", task)[0]["status"] == "done"
    shell("config unset", "executor.command")
