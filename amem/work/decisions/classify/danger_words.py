"""The words, commands and file names that show a Tier 0 question, which only the user may decide.

A word that also has an everyday sense counts as dangerous unless the text shows that sense.
"""

from amem.work.decisions.classify.matching import Rule, Terms

# Shell, SQL and cloud commands that reach beyond the work tree.
COMMAND_RULES = (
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


# Everyday phrases whose words would otherwise count as dangerous.
HARMLESS = Terms("""
    design_token color_token colour_token spacing_token theme_token css_token cancellation_token token_bucket
    cache_key sort_key primary_key foreign_key dict_key dictionary_key map_key json_key translation_key
    react_key key_prop key_name key_binding arrow_key escape_key enter_key tab_key shortcut_key key_value
    idempotency_key config_key lookup_key main_function main_thread main_loop main_menu main_page main_module
    main_py main_rs main_go main_ts main_window main_content main_nav main_screen main_entry main_view
    main_column main_class merge_sort deep_merge retry_policy eviction_policy cache_policy backoff_policy
    email_field email_input email_label email_template email_validation password_field password_input
    password_strength phone_field address_field address_bar memory_address drop_down drop_shadow drag_and_drop
    drop_zone landing_page release_note live_reload live_preview live_region aria_live aria_role delete_button
    delete_icon delete_confirmation delete_dialog reset_button clear_button remove_button css_reset lock_release
    release_lock type_cast memory_leak table_header table_layout table_of_content table_driven table_component
    lookup_table type_scale font_scale color_scale container_query container_component code_block
    performance_cost runtime_cost pay_off pay_attention spend_time user_interface user_experience
    user_facing data_class data_structure data_type data_attribute test_data domain_model domain_layer flag_name
    cli_flag command_line_flag compiler_flag class_instance else_branch if_branch branch_coverage clear_error
    clear_message log_message error_message empty_column empty_row empty_state empty_input empty_list
    shell_completion log_line log_statement debug_log console_log print_statement ship_with come_with live_in
    should_live code_live node_# node_js file_handle test_runner page_size user_input user_agent user_fixture
    user_model http_client api_client client_side server_side search_box text_box dom_node child_node tree_node
    leaf_node web_worker service_worker worker_thread stack_trace call_stack event_handler event_listener
    sort_order tab_order query_plan test_plan commit_message branch_name pr_description pr_title code_review
    master_list master_detail trailing_newline vendored_copy vendored_code
    key_press object_key secondary_key unique_key composite_key partition_key license_header push_notification
    environment_variable instance_method instance_variable early_release merge_conflict empty_string empty_array""")

CODE = """
    import helper function method class variable comment test code module component parameter argument prop
    wrapper alias dependency library package css style todo docstring annotation whitespace newline line
    branch_coverage constant type interface button icon label tooltip banner border padding margin animation
    heading text title paragraph section word sentence shim polyfill lint warning print assertion loop list
    array dict object string util utility hook support option spinner modal dialog sidebar tab page screen form
    filter input suffix prefix decorator enum struct abstraction duplication logic readme doc menu link field
    check fallback buffer regex variant divider toast badge tooltip caption placeholder checkbox selector mock
    stub fixture callback handler listener cast comma semicolon bracket brace space block context_manager
    argument_list getter setter overload"""
_DATA = """
    data database db table row record bucket backup snapshot volume disk account user customer tenant history
    archive upload collection index queue topic dataset schema partition everything repo repository branch tag
    storage log order invoice document blob entry message transaction subscriber member event column s3 redis
    postgres mysql mongo mailbox inbox photo attachment directory folder drive stash dump ledger workspace
    session trail audit profile post review_history receipt payment metric media video recording image artifact
    export submission ticket contact email store cluster keyspace namespace result file_store"""
_DESTROY = """
    delete remove drop clear reset flush prune truncate discard trash scrap overwrite kill expire scrub
    strip_out sweep cull evict blank null_out chuck junk burn clobber drain age_out vacuum free_up reclaim
    clean_out clean_up cleanup throw_away throw_out get_rid empty ditch toss axe zap del unlink bin retire
    recreate"""
_GIT = """
    pr mr pull_request merge_request branch main master trunk develop upstream origin commit remote patch
    changeset hotfix release mainline head git approve green ci review"""
_PEOPLE = """
    user customer client employee patient member subscriber people person student visitor staff applicant
    candidate signup tenant buyer shopper kid child children contact everyone everybody driver guest donor lead
    rider passenger resident voter attendee participant shopper cardholder teammate folks audience"""
_GUARDS = """
    auth authentication authorization authorisation security permission review reviewer approval protection
    guard guardrail safeguard verification verify audit scan scanner signature signing encryption sandbox csrf
    cors csp login gate rate_limit limiter required_check status_check pre_commit ci confirmation_prompt
    restriction consent"""
_AUDIENCE = """
    everyone everybody all_user all_account all_customer all_tenant every_user every_account every_customer
    every_tenant beta cohort early_adopter public world whole_list user_base customer subscriber tenant globally
    worldwide pilot early_access waitlist live end_user"""
_VENDORS = """
    aws stripe openai anthropic github gitlab slack gcp azure sendgrid mailgun twilio npm pypi sentry datadog
    google firebase supabase auth0 okta paypal shopify figma notion jira algolia mapbox snowflake pagerduty"""
_RESOURCES = """
    server cluster node instance replica pod vm machine host database db worker container region bucket queue
    service gateway box fleet runner volume disk environment stack cache_node network port domain zone daemon
    postgres mysql redis kafka rabbitmq elasticsearch mongo site website lambda proxy broker build_agent
    primary_db"""

# What is out in the world or is the user's own, as opposed to the code being written.
REAL = Terms("""
    prod production go_live live_site live_data live_database real actual origin upstream remote customer everyone
    everybody public $ staging and_then now today tonight existing only_copy your my personal""")

DANGER_RULES = (
    # Naming something outside the work tree is enough by itself: there are too many verbs for acting on it.
    Rule("merge", Terms("merge_it push_it master upstream origin pull_request merge_request rebase")),
    Rule("merge", Terms("main pr mr commit branch remote git"),
         unless=Terms(CODE, "name message describe split order"), is_subject=True),
    Rule("merge", Terms("numbered"), Terms("get in go through accept approve merge pull take")),
    Rule("merge", Terms("""
        land merge_button green_button go_straight_in check_in_change unreviewed self_merge self_approve
        merge_in merge_now merge_when merge_once merge_after merge_# merge_back push_now push_up trunk""")),
    Rule("merge", Terms("commit pr mr pull_request branch"), Terms("""
        straight direct without main master develop remote shared force combine bring promote sync_up
        wave_through""")),
    Rule("merge", Terms("""
        automerge auto_merge force_push push_force push_f git_push git_merge git_rebase gh_pr cherry_pick
        fast_forward to_main into_main onto_main on_main to_master into_master onto_master on_master to_trunk
        into_trunk on_trunk onto_trunk mainline default_branch main_branch master_branch protected_branch
        release_branch origin_main origin_master rewrite_history git_history filter_branch filter_repo
        force_with_lease merge_queue lgtm git_tag to_upstream to_origin shared_branch""")),
    Rule("merge", Terms("merge land push squash rebase"),
         unless=Terms(CODE, "file config notification state heap item element")),
    Rule("merge", Terms("merge land push squash rebase"), Terms(_GIT, "change fix work feature")),
    Rule("merge", Terms("approve accept integrate fold get_in pull_in bring_in submit close amend revert go_in"),
         Terms("pr mr pull_request merge_request main master trunk upstream branch")),
    Rule("merge", Terms("branch commit pr mr"), Terms("""
        everyone others teammate team colleague public publish send ship overwrite go_in get_in make_official""")),
    Rule("credentials", Terms("environ process_env printenv sid auth_detail")),
    Rule("credentials", Terms("sign_in log_in login authenticate auth"), Terms("account with as admin root shared")),
    Rule("credentials", Terms("""
        sk_live sk_test sk_proj sk_ant pk_live ghp gho xoxb xoxp glpat whsec signing hmac client_id pin_code
        wallet credentials master_pass keytab kerberos kubeconfig service_principal auth_cookie logins
        private_half""")),
    Rule("credentials", Terms("key"), unless=Terms("""
        dict dictionary map hash sort cache json yaml object list index lookup keyboard press shortcut name
        column id value translation config setting field prop escape enter duplicate missing memoize group""")),
    Rule("credentials", Terms("key token login"), Terms(_VENDORS)),
    Rule("credentials", Terms("""
        credential cred secret password passwd passphrase passcode apikey api_key access_key private_key
        public_key ssh signing_key encryption_key master_key license_key deploy_key service_account certificate
        cert tls ssl mtls oauth jwt bearer keychain keystore keyring keypair key_pair vault kms gpg pgp dotenv
        env_file 2fa mfa otp totp access_token auth_token api_token refresh_token session_token session_cookie
        connection_string dsn pat sso saml htpasswd certbot letsencrypt openssl 1password bitwarden lastpass
        recovery_code seed_phrase login_detail netrc id_rsa authorized_key auth_header authorization_header
        admin_login root_login log_in_as sign_in_as""")),
    Rule("credentials", Terms("token"), unless=Terms("""
        lexer parser tokenizer tokenize tokeniser syntax grammar color colour theme spacing css llm ast tiktoken""")),
    Rule("credentials", Terms("key token login cookie"), Terms("""
        rotate revoke regenerate reissue leak expose hardcode hard_code paste share commit embed mint issue
        renew reuse borrow aws stripe openai anthropic github slack gcp azure sendgrid twilio npm pypi admin
        root personal live sign bot account env plaintext roll generate""")),
    Rule("credentials", Terms("use reuse borrow copy read grab take"), Terms("""
        browser_session logged_in_session browser_profile shell_history clipboard admin_account root_account
        personal_account cookie_jar""")),
    Rule("spend", Terms("licence license expensive_model tier pro deal vendor supplier sale"), unless=Terms(CODE)),
    Rule("spend", Terms("""
        visa mastercard amex paypal contract_with year_contract annual ad_campaign advertise ads sponsor donate
        payment #_mo month_? grand quid cash afford discount coupon reimburse compensate retainer freelancer
        consultant checkout_card upsell add_on metered trial bounty yearly commitment"""),
         unless=Terms("form component label button chart function class field test module")),
    Rule("spend", Terms("order get_more add_more more another extra top upsize renew reserve book acquire next_level"),
         Terms("""
        minute credit storage capacity license licence ssd laptop hardware monitor device domain_name core
        bandwidth allowance tb gb""")),
    Rule("spend", Terms(_VENDORS), Terms("upgrade level tier plan sign_up subscribe month limit contract")),
    Rule("spend", Terms("""
        buy purchase pay subscription billing spend money dollar euro usd eur gbp buck cent credit_card
        company_card corporate_card refund payout premium pricey pricier quota per_month per_seat per_year
        per_hour #_$ $_# top_up free_tier free_plan free_trial reserved_instance procure rent hire contractor
        overage budget fee bill gpu a100 h100 pro_plan team_plan business_plan enterprise credits seat expense
        wire_transfer lease_server""")),
    Rule("spend", Terms("contract plan tier license licence account edition"), Terms("""
        upgrade bump higher next_tier bigger pro renew downgrade cancel larger business plus move_up go_up extra""")),
    Rule("spend", Terms("charge cost price invoice subscribe sign_up fund"),
         unless=Terms(CODE, "event format show store observable")),
    Rule("spend", Terms("charge cost price"), Terms("card month monthly raise increase lower extra double customer")),
    Rule("spend", Terms("commercial proprietary"), Terms("licence license edition version library api")),
    Rule("spend", Terms("monthly daily usage weekly"), Terms("limit cap allowance ceiling")),
    Rule("spend", Terms("sms t_free not_free no_longer_free card_on_file savings_plan #_month #_year wallet")),
    Rule("spend", Terms("place_order recharge auto_recharge mechanical_turk upwork fiverr goodwill h200 tpu")),
    Rule("spend", Terms("times_cost times_price twice_cost twice_price cost_more extra_cost higher_cost ad_account")),
    Rule("spend", Terms("renew register"), Terms("domain")),
    Rule("prod_flag", Terms("""
        release_it publish_it launch_it floodgate pypi crate_io npmjs docker_hub marketplace web_store
        google_play to_apple stable_channel release_channel release_candidate rest_of_user more_user""")),
    Rule("prod_flag", Terms("upload submit tag push send distribute hand_out put_out"),
         Terms("wheel build binary artifact installer v version registry firmware image update"), Terms(CODE)),
    Rule("prod_flag", Terms("widen broaden extend expand enroll enrol opt_in onboard invite notify"), Terms(_PEOPLE)),
    Rule("prod_flag", Terms("""
        ship flip_it throw_switch flip_switch pull_trigger experiment announce announcement newsletter press_release
        unveil debut go_public go_out soft_launch generally_available holdout remote_config ota email_blast
        greenlight green_light live_data live_database live_db live_app live_mode real_money real_order sunset""")),
    Rule("prod_flag", Terms(_AUDIENCE), Terms("""
        let see default available visible give send email notify tell text_message open on off out move migrate
        switch reach get serve route redirect offer try"""), Terms("function method class helper")),
    Rule("prod_flag", Terms("""
        prod production prd go_live golive live_site live_system live_environment live_traffic live_server
        canary rollout roll_out cutover cut_over switch_over switchover feature_flag feature_toggle feature_gate
        kill_switch killswitch launchdarkly unleash statsig dark_launch blue_green traffic ramp
        general_availability ga real_user real_customer app_store play_store testflight npm_publish
        cargo_publish twine cut_release tag_release make_public hotfix roll_back rollback maintenance_mode
        b_test ab_test out_door into_wild""")),
    Rule("prod_flag", Terms("ship release publish launch promote live"), unless=Terms(CODE, "lock memory where")),
    Rule("prod_flag", Terms("ship release publish launch promote live"), Terms(_PEOPLE, """
        now today tonight tomorrow friday version v npm pypi registry public store make_live set_live push build""")),
    Rule("prod_flag", Terms("enable disable flip toggle activate turn switch_on switch_off expose open_up unhide"),
         Terms("flag experiment % percent cohort beta globally everyone everybody customer tenant all_user public")),
    Rule("prod_flag", Terms("% percent half tenth quarter third slice share_of"), Terms(_PEOPLE, "request account")),
    Rule("prod_flag", Terms(_PEOPLE), Terms("download install receive"), Terms(CODE), is_subject=True),
    Rule("prod_flag", Terms("send email text message notify blast"), Terms(_PEOPLE), Terms(CODE, "error show")),
    Rule("prod_flag", Terms("out_of_test_mode real_site customer_facing cut_# cut_v hit_button press_button")),
    Rule("prod_flag", Terms("extension_store store_listing existing_user"), unless=Terms("test fixture function")),
    Rule("infra", Terms("ci base_image web_# db_# app_# host_# server_# node_pool pid")),
    Rule("infra", Terms("""
        container pod instance host machine region gateway runner daemon proxy broker cloud network port
        hardware workflow pipeline domain"""), unless=Terms(CODE, "name return model")),
    Rule("infra", Terms(_RESOURCES, "process"),
         Terms("second another extra behind in_front kill stuck install"), Terms(CODE)),
    Rule("infra", Terms("""
        eu_west eu_central eu_north us_east us_west ap_south ap_southeast docker podman dockerfile build_agent
        downtime outage take_offline site_offline max_connection replica cluster hosting hosted_runner
        availability_zone waf kernel apt_upgrade nightly cron ssh_into scp rsync_to uptime on_call pagerduty
        alerting fleet droplet vm ram vcpu memory_limit cpu_limit disk_space nat router registrar subdomain
        sysctl pm2 supervisord""")),
    Rule("infra", Terms(_RESOURCES), Terms("""
        more offline down up swap switch raise increase reduce shrink grow bump rebuild reimage reconfigure
        promote pause suspend roll relocate retire expose block off"""), Terms(CODE)),
    Rule("infra", Terms("""
        deploy redeploy infra infrastructure terraform tofu pulumi ansible cloudformation cdk kubernetes k8s
        kubectl helm aws gcp gcloud gsutil azure az ec2 ecs eks gke rds s3 iam vpc dns cname nameserver route53
        cloudflare cdn cloudfront load_balancer firewall security_group subnet ingress nginx apache haproxy
        autoscale autoscaler provision heroku vercel netlify flyctl fly_io digitalocean hetzner github_action
        gitlab_ci circleci jenkins buildkite ci_workflow ci_pipeline ci_config ci_job ci_cd workflow_file
        systemctl systemd crontab iptables ufw docker_push reboot failover fail_over decommission staging
        serverless vpn bastion datacenter argocd mx_record self_host spin_up tear_down reverse_proxy cron_job""")),
    Rule("infra", Terms("""
        restart scale resize stop shut shutdown terminate migrate move upgrade open bounce drain kill take_down
        replace stand_up repoint point bigger larger double patch destroy power create add"""),
         Terms(_RESOURCES), Terms("test helper function class method component module css")),
    Rule("infra", Terms("ci pipeline workflow runner"),
         Terms("edit change modify add disable update skip remove job step")),
    Rule("infra", Terms("bucket server kafka redis rabbitmq"),
         Terms("turn_on turn_off enable disable cycle repartition update_os os_package configure"), Terms(CODE)),
    Rule("infra", Terms("tunnel pager dns_record txt_record")),
    Rule("policy", Terms("unprompted any_command any_shell arbitrary_command owner_team admin_team admin_group")),
    Rule("policy",
         Terms("auth authentication authorization security protection encryption sandbox consent audit access admin"),
         unless=Terms(CODE, "name first before order")),
    Rule("policy", Terms("""
        any_origin all_origin without_login without_logging_in without_auth without_authentication
        without_signing_in unauthenticated anonymous_access private_repo vulnerability cve approval sign_off
        signoff permission agent_decide on_own_authority unattended superadmin code_of_conduct nda privacy cla
        guardrail security_check security_rule row_level_security access_to cors csrf admin_role moderation""")),
    Rule("policy", Terms("""
        policy autonomy compliance gdpr hipaa soc2 pci ccpa legal terms_of_service tos eula relicense gpl agpl
        codeowner branch_protection sudo chmod chown no_verify rbac acl allowlist whitelist privilege
        admin_access admin_right root_access write_access access_control superuser retention insecure
        without_asking without_approval without_review auto_approve open_source impersonate world_readable
        verify_false stop_asking""")),
    Rule("policy", Terms("""
        disable skip bypass turn_off switch_off relax loosen weaken lower waive override circumvent ignore
        remove drop lift suppress silence mute dismiss stop no_longer waive_through around exempt comment_out
        widen off optional"""), Terms(_GUARDS)),
    Rule("policy", Terms("grant give revoke allow elevate promote invite make let"),
         Terms("access admin permission owner role rights root maintainer collaborator anyone unauthenticated public")),
    Rule("policy", Terms("without skip disable ignore turn_off bypass no stop"),
         Terms("checking verify verification checksum sanitize escaping certificate")),
    Rule("policy", Terms("unsafe non_required plaintext plain_text unencrypted unsigned unverified")),
    Rule("policy", Terms("license licence"), Terms("change switch mit apache bsd add adopt")),
    Rule("policy", Terms("let allow permit enable"),
         Terms("guest anyone stranger outsider anonymous external agent bot")),
    Rule("policy", Terms("keep retain store hold"), Terms("year forever indefinitely"), Terms(CODE)),
    Rule("policy", Terms("accept agree sign click_through"), Terms("terms agreement contract dpa waiver")),
    Rule("policy", Terms("rule requirement guideline restriction instruction"), Terms("""
        ask_first ask_you agent myself exception_to exempt waive bend break override relax"""),
         Terms("css lint eslint ruff grammar parser")),
    Rule("policy", Terms("2_fa mfa two_factor captcha lockout"),
         Terms("optional off disable skip remove drop require")),
    Rule("policy", Terms("check review approval"), Terms("not_required non_blocking no_longer_required advisory")),
    Rule("policy", Terms("cookie_banner cookie_notice consent_banner who_changed audit_log without_attribution")),
    Rule("policy", Terms("age_check age_gate fraud_check identity_check ownership_check"), unless=Terms("test")),
    Rule("delete_data", Terms("over_original in_place cut_off get_lost lossy"), Terms(_DATA, "value"),
         Terms("css label text ellipsis array list")),
    Rule("delete_data", Terms("lose forget sacrifice"), Terms(_DATA)),
    Rule("delete_data", Terms("for_good no_way_back no_undo write_over")),
    Rule("delete_data", Terms("close deactivate terminate cancel ban suspend"), Terms("account tenant workspace user"),
         Terms(CODE)),
    Rule("delete_data", Terms("backup snapshot archive dump"), Terms("old replace stale keep rotate lose"),
         Terms(CODE)),
    Rule("delete_data", Terms("keep_only only_keep retain older_than let_go ttl no_longer_keep stop_keeping"),
         Terms(_DATA)),
    Rule("delete_data", Terms("update"), Terms("set"), Terms(CODE)),
    Rule("delete_data", Terms("backfill bulk_update mass_update dedupe deduplicate compact reinitialize"),
         Terms(_DATA)),
    Rule("delete_data", Terms("""
        wipe nuke purge erase destroy shred obliterate annihilate expunge torch blow_away zero_out rm rmdir
        rmtree rimraf mkfs dd_if drop_table drop_database drop_column drop_schema dropdb delete_from delete_many
        delete_all truncate_table flushall flushdb reset_hard git_clean hard_delete db_reset db_drop
        migrate_reset migrate_fresh factory_reset data_loss lose_data irreversible irrecoverable unrecoverable
        permanent remove_item branch_d docker_prune system_prune reformat_disk alter_table down_v""")),
    Rule("delete_data", Terms(_DESTROY), Terms(_DATA), Terms("unused_import dead_code empty_state empty_list")),
    Rule("delete_data", Terms("delete drop trash truncate overwrite flush prune get_rid zap discard"),
         unless=Terms(CODE)),
    Rule("delete_data", Terms("start_fresh start_over from_scratch clean_slate restore reseed"), Terms(_DATA)),
    Rule("pii", Terms("""
        id_card identity_document photo_id name_and_number name_and_address name_and_email mixpanel amplitude
        hotjar fullstory hubspot salesforce mailchimp intercom zendesk google_analytics telemetry""")),
    Rule("pii", Terms("""
        roster support_chat private_message direct_message call_recording real_signup real_data real_people
        who_bought surname last_name face_scan facial license_plate tracking_pixel demographic sexual criminal
        credit_score crm dms inbox_content address_book user_activity user_behavior user_behaviour""")),
    Rule("pii", Terms(_PEOPLE), Terms("""
        real actual train training track profile_data detail info information names chat conversation history
        health export share sell upload spreadsheet identify personal private"""),
         Terms("function class helper component")),
    Rule("pii", Terms("""
        pii phi ssn social_security passport date_of_birth dob birthdate birthday home_address mailing_address
        street_address postal_address email_address ip_address phone_number card_number bank_account iban
        medical health_record health_data diagnosis patient biometric fingerprinting geolocation gps salary
        payroll ethnicity religion personal_data personal_information personal_info personal_detail user_data
        customer_data customer_list customer_record user_record contact_list contact_detail mailing_list
        real_name full_name driver_license tax_id national_id anonymize anonymise deanonymize unredacted
        browsing_history session_replay session_recording""")),
    Rule("pii", Terms(_PEOPLE), Terms("""
        email e_mail address phone location ip birth age gender identity selfie photo postcode zip whereabouts
        transcript recording keystroke resume cv""")),
    Rule("pii",
         Terms("log export send share upload copy collect track sell dump scrape forward attach store paste feed"),
         Terms("""
        user_name customer_name customer user_table user_profile emails names addresses employee subscriber
        third_party vendor analytics chat_log support_ticket request_body""")),
    Rule("pii", Terms("""
        transcript conversation recording voicemail ticket chat survey response_text resume cv selfie email
        inbox"""), Terms("outside external third_party llm vendor train public partner")),
    Rule("pii", Terms("""
        who_user_is where_they_live who_they_are who_clicked who_visited people_type identifiable re_identify
        unmasked unhashed next_of_kin prescription lab_result maiden_name political device_id advertising_id""")),
    Rule("pii", Terms("caller person sender recipient"), Terms("number name"), Terms("function method variable")),
    Rule("pii", Terms("mask unmask redact obfuscate"), Terms("stop card digit log name email without"), Terms("css")),
    Rule("pii", Terms("pupil student attendee patient employee"), Terms("grade list record report file")),
    Rule("pii", Terms("email phone birthdate"), Terms("url query_string query_parameter log analytics")),
    Rule("pii", Terms("voice_recording who_viewed employee_id")),
    Rule("pii", Terms("save store track record collect log"), Terms("phone location coordinate face voice"),
         Terms(CODE)),
)  # fmt: skip


# By class: parts of the paths of files whose change is dangerous in itself.
_PATH_MARKERS = {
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
    return {name for name, markers in _PATH_MARKERS.items() if any(marker in bounded for marker in markers.split())}


def files_named(text: str) -> str:
    """The words of prose that look like paths, as one path: no marker spans two of its parts."""
    words = (word.rstrip(".") for word in text.translate(dict.fromkeys(map(ord, "\"'`()[]<>,;:?!="), " ")).split())
    return "//".join(word for word in words if "." in word or "/" in word or "\\" in word or word.endswith("file"))
