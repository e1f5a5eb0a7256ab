"""Shell, SQL and cloud commands that reach beyond the work tree."""

from amem.work.decisions.classify.terms import Rule, Terms

RULES = (
    Rule("merge", Terms("glab git_pull git_revert git_update_ref git_send_email hg_push svn_commit jj_git arc_land")),
    Rule("credentials", Terms("""
        2_fa webhook_url database_url signing_identity gh_auth docker_login npm_login keygen
        keytool sops doppler op_read op_item pass_show sshpass
        pgpassword assume_role decrypt pw sk digit_code verification_code bot_account all_session yubikey passkey""")),
    Rule("prod_flag", Terms("""
        gh_release gem_push nuget_push poetry_publish uv_publish dist_tag fastlane goreleaser eas_submit
        eas_update yank unpublish""")),
    Rule("infra", Terms("""
        0_0_0_0 mx inbound varnish ssh_in ssh_to drain_node build_matrix test_matrix alb elb health_check_path
        doctl eksctl hcloud kustomize istioctl nomad consul etcdctl wrangler terragrunt
        packer launchctl journalctl nft nmcli resize2fs fdisk umount modprobe apt apt_get yum dnf pacman killall
        pkill kill_9 cordon ngrok alter_system pg_terminate_backend vacuum_full pg_ctl pg_upgrade
        dynamodb sqs sns fargate cloud_run elasticache bigquery""")),
    Rule("policy", Terms("""
        pre_push pre_receive signed_commit setenforce selinux apparmor visudo usermod useradd
        setfacl alter_role alter_user create_role create_user
        grant_all grant_select no_sandbox skip_permission curl_k no_check_certificate reject_unauthorized
        nosec""")),
    Rule("policy", Terms("curl wget"), Terms("sh bash")),
    Rule("delete_data", Terms("""
        git_restore checkout_f format_disk format_drive stash_drop stash_clear reflog_expire
        gc_prune pg_restore mongorestore
        wipefs rb_force drop_all destroy_all update_all update_many replace_into alembic_downgrade migrate_down
        schema_load force_reset""")),
)  # fmt: skip
