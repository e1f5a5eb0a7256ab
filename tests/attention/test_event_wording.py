"""Reports that say nothing, and texts that say the same. The tables are model-labelled."""

import pytest

from amem.attention.routing.repeats import Fingerprint, says_nothing


def rows(table):
    return [cell.strip() for line in table.strip().splitlines() for cell in line.split("|")]


EMPTY = rows("""
    all clear | HEARTBEAT_OK | Nothing to report | No new alerts | Everything is healthy | All 12 checks passed
    Status green | Status: OK ✅ | No issues found. | 12/12 checks passed | All systems go | ＡＬＬ　ＣＬＥＡＲ
    Hourly sweep finished: 0 errors, 0 warnings | No errors or warnings were detected | Everything's fine here
    Nothing needs your attention right now | Checked 40 hosts; no anomalies | Nothing out of the ordinary overnight
    All services are up and running | No unusual activity | Scan completed with no findings | No action required
    Nightly backup check complete, all good. | Daily disk usage scan finished: no issues | API health check passed
    Scheduled certificate check ran successfully, nothing to report | The weekly S3 sync completed with no errors
    Alles in Ordnung | Rien à signaler | Todo bien, sin novedades | Всё в порядке | 一切正常。 | 異常なし | 이상 없음
""")
TELLING = rows("""
    all clear except the database | all clear? | not all clear | 2 new warnings, no failures | no backups found
    no heartbeat | no response from db | All good, the contract is signed | 11/12 checks passed | 0 checks passed
    11 of 12 checks passed | No checks passed | All 0 checks passed | Nothing is working | Nothing is OK | Nothing ran
    No, problems found | All clear ❌ | All good until Friday | Everything is back to normal | All alerts firing
    No healthy hosts | No status | No activity | No status report | Errors found | Almost all good | Scan complete
    Status: red | All good. Action required | No errors, 3 warnings | All clear to deploy | Heartbeat OK, disk 97%
    Biopsy results: all clear | Nicht alles in Ordnung | 一切正常，除了数据库 | 一切正常吗 | 異常あり | ... | 👍
    No alerts, no heartbeat | Status: 500, no errors | Everything was fine yesterday | No news from you | All fine?!
    Done, no errors | Update complete, no issues | Status 500, no errors | All good, update required | Finished OK
    Nightly backup not complete, no errors | Nightly backup partially complete, no errors | Nightly crash, no alerts
    Nightly backup still running, no errors | Background check complete, all clear | Missing heartbeat, no alerts
    Nightly backup complete | Daily backup skipped run, all good | Nightly backup almost done, all good
    Routine biopsy results: all clear | Scheduled surgery complete, no problems
    No monitoring | All good, 3 new | No errors and warnings found in db | Only 3 checks passed | No status updates
""")


@pytest.mark.parametrize("text", EMPTY)
def test_a_report_of_nothing_is_known_until_it_says_more(text):
    assert says_nothing(text)
    for more in ("?", " but the disk is full", ". Call the bank", ", 1 failure", " ⚠️"):
        assert not says_nothing(text + more)
    assert not says_nothing(f"Not {text}")


@pytest.mark.parametrize("text", [*TELLING, "", "ok system " * 29 + "no", "all clear " * 500 + "fire"])
def test_anything_else_is_kept(text):
    assert not says_nothing(text)


@pytest.mark.parametrize(
    ("a", "b", "repeats", "resembles"),
    [
        ("Build failed on main", "The build has failed on main again!", True, True),
        ("Build failed on main", "main: build failing", True, True),
        ("Disk at 91% on web-1", "disk at 91% on WEB-1.", True, True),
        ("Disk at 91% on web-1", "Disk at 97% on web-1", False, True),
        ("Disk at 91% on web-1", "Disk at 91% on web-2", False, True),
        ("Freezer sensor reads -5 degrees", "Freezer sensor reads 5 degrees", False, True),
        ("Nightly backup job failed on host atlas", "Nightly backup job failed on host hermes", False, True),
        ("Nightly backup job failed on staging", "Nightly backup job failed on production", False, False),
        ("Nightly integration suite passed on main", "Nightly integration suite failed on main", False, False),
        ("The billing gateway cluster is up", "The billing gateway cluster is down", False, False),
        ("[FIRING] slow search queries in eu", "[RESOLVED] slow search queries in eu", False, False),
        ("Weekly sales report was sent out", "Weekly sales report wasn't sent out", False, False),
        ("Garage side entry door is locked", "Garage side entry door is unlocked", False, False),
        ("primary up, replica down", "replica up, primary down", False, False),
        ("Nightly export job ✅", "Nightly export job ❌", False, False),
        ("主数据库的夜间备份任务失败", "主数据库的夜间备份任务失败了！", True, True),
        ("主数据库的夜间备份任务失败", "主数据库的夜间备份任务成功", False, False),
        ("主数据库的夜间备份任务完成", "主数据库的夜间备份任务未完成", False, False),
        ("ディスク使用率が91%です", "ディスク使用率が97%です", False, True),
        ("Lunch is here", "Invoice overdue", False, False),
        ("🔥", "🎉", False, False),
    ],
)
def test_likeness(a, b, repeats, resembles):
    for one, other in ((Fingerprint.of(a), Fingerprint.of(b)), (Fingerprint.of(b), Fingerprint.of(a))):
        assert (one.repeats(other), one.resembles(other)) == (repeats, resembles)
        assert one.repeats(one)
