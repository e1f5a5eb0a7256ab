from tests.support.lessons import teach
from tests.support.transcripts import claude, write


def tell(a, shell, tmp_path):
    shell("learn on", "--auto")
    shell("learn from", write(a, claude("user", "Fix the build", a.cwd), name="learned.jsonl"))
    shell("show", teach(a).id)
    shell("learn from", write(a, name="learned.jsonl"))
    teach(a, "Never rebase a shared branch", kind="preference", identity="rule")
    shell("learn list", "--new")
    shell("learn undo", "--since", "1h")
    shell("learn redo")
    shell("learn send")
    shell("learn")
    shell("learn off")
