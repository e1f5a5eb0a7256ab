def tell(a, shell, tmp_path):
    shell("focus add", "Coding", "--about", "billing", "--daily", "03:00-03:01")
    shell("focus list")
    shell("focus start", "Coding", "--for", "1h")
    rule = shell("focus block", "--app", "Steam")["id"]
    shell("focus allow", "--title", "billing")
    assert shell("focus observe", "--app", "Steam", "--title", "Library")["nudge"]
    shell("focus fine", "Testing it")
    shell("focus say", "Reading up")
    shell("focus pause")
    shell("focus resume")
    shell("focus")
    shell("focus rules")
    shell("focus rules remove", rule)
    shell("focus report")
    shell("push", "Mail about dinner", "--topic", "held")
    assert shell("focus stop")["held"]
    shell("focus remove", "Coding")
