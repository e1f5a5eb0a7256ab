from tests.support.origins import ics, item, origin, rss


def tell(a, shell, tmp_path):
    calendar = tmp_path / "work.ics"
    calendar.write_text(ics("DTSTART:20200101T090000Z\nDURATION:PT1S\nRRULE:FREQ=WEEKLY"), newline="")
    with origin() as site:
        site.put("/notifications?per_page=50", "[]")
        shell("source add feed", site.put("/feed", rss()), "--name", "blog")
        shell("source add github", "a-token", "--api", site.url)
        shell("source add calendar", calendar)
        site.put("/feed", rss(item("Version 2 is out")))
        shell("source poll")
        site.put("/feed", status=500)
        shell("source poll", code=1)
    shell("source")
    shell("source list")
    for name in ("blog", "github", "calendar"):
        shell("source remove", name)
