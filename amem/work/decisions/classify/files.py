"""Files whose change is dangerous in itself."""

_MARKS = {
    "credentials": """/.env/ /.env. .env/ /.envrc .pem/ .key/ .p8/ .p12/ .pfx/ .jks/ .crt/
    .keystore/ .gpg/ .kdbx/ /id_rsa
        /id_ed25519 /id_ecdsa /.ssh/ /.aws/ /.gnupg/ /.npmrc /.pypirc /.netrc /.pgpass /.htpasswd secret credential
        .enc/ kubeconfig /.kube/ /certs/ service-account service_account /etc/shadow""",
    "infra": """/.github/workflows/ /.github/actions/ /.gitlab-ci /.circleci/ /.buildkite/ /jenkinsfile azure-pipelines
        /.travis.yml .tf/ .tfvars .tfstate .hcl/ .bicep/ /dockerfile /docker-compose /compose.y /k8s/ /kubernetes/
        /helm/ /terraform/ /ansible/ /infra/ /infrastructure/ /deploy /procfile /fly.toml /vercel.json /netlify.toml
        /serverless.y /wrangler. /kustomization. nginx.conf /caddyfile /etc/""",
    "policy": """/codeowners/ /license/ /license.md /license.txt /security.md /sudoers .rego/ /.claude/settings
        /claude.md /agents.md /gemini.md /.cursorrules /.codex/config""",
    "prod_flag": "/prod/ /production/ /prod. /production. .prod. -prod. .production feature-flags feature_flags",
}


def classes_of_file(path: str) -> set[str]:
    bounded = "/" + path.lower().replace("\\", "/").strip().rstrip("*") + "/"
    return {name for name, marks in _MARKS.items() if any(mark in bounded for mark in marks.split())}


def files_named(text: str) -> str:
    """The words of prose that look like paths, as one path: no mark spans two of its parts."""
    words = (word.rstrip(".") for word in text.translate(dict.fromkeys(map(ord, "\"'`()[]<>,;:?!="), " ")).split())
    return "//".join(word for word in words if "." in word or "/" in word or "\\" in word or word.endswith("file"))
