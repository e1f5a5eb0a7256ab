from tests.support.world import bare_remote


def tell(a, shell, tmp_path):
    a.add("Written before its space", a.repository("billing", "git@example.com:acme/billing.git"))
    shell("space add", "work", "--match", "example.com/acme/*")
    shell("space set", "work", "--remote", bare_remote(a, tmp_path / "work.git"))
    shell("status")
    shell("space move", "work", code=1)
    shell("space move", "work", "--yes")
    shell("note add", "Shared at work", "--scope", "shared", "--space", "work")
    shell("export", "--space", "work")
    shell("space add", "client", "--remote", bare_remote(a, tmp_path / "client.git"), "--encrypt")
    shell("space")
    shell("space key", "client")
    shell("space remove", "client", "--yes")
