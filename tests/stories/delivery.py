from tests.support.receivers import receiver


def tell(a, shell, tmp_path):
    with receiver() as receiving:
        shell("connect", "webhook", "--url", receiving.url)
        shell("push", "Mail about lunch", "--topic", "held")
        with a.open() as memory:
            assert memory.routing.send_digest()
            receiving.status = 503
            memory.delivery.send("Look at this", topic="t", lasts=60)
        assert shell("outbox")["outbox"]
        shell("outbox retry")
        shell("outbox drop", "--all")
        shell("connect", "webhook", "--off")
