def tell(a, shell, tmp_path):
    assert shell("help")[0]["command"] == "amem note"
    assert "--kind" in shell("help", "note", "add")[0]["help"]
    assert "_AMEM_COMPLETE" in shell("completion", "fish")["script"]
