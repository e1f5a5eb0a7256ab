"""The word lists behind amem.attention.routing.wording. An underscore joins the words of a phrase."""

# Every word that a report of nothing may hold, by its role.
ROLES = {
    # Adds nothing. Not `now`, `again` or `back`, which tell of a recovery.
    "-": """
        the a an is are was were has have had been be s there here it i we my our your this that
        so_far right_now for_now at_this_time at_the_moment at_present as_usual as_always today tonight
        overnight currently still remains remain looks look looking seems seem appears appear
        everywhere fully perfectly completely totally really just fyi of on in for from during across
        any at_all whatsoever since last latest morning evening night afternoon hour day week daily
        hourly nightly weekly routine periodic scheduled regular automated overall monitored end side
        front
    """,
    "A": "all everything every things",
    # What reports, or is reported on, without naming anything.
    "S": """
        system systems service services status state health healthcheck healthchecks check checks
        checked check_in heartbeat heartbeats monitor monitors monitoring watchdog probe probes ping
        scan scans sweep poll patrol run cycle report status_update summary result results metrics indicators
        signals server servers hosts nodes endpoints components operations cron inbox queue situation
    """,
    # Well.
    "G": """
        ok okay clear good fine well healthy green normal normally nominal nominally operational stable
        quiet calm clean smooth smoothly steady alright all_right in_order as_expected as_normal
        as_planned unchanged up_and_running within_normal_range within_normal_limits
        within_normal_parameters within_limits within_thresholds passed passing pass
    """,
    # Well, if said of all.
    "U": "up go online",
    # Says only that the report was made.
    "D": """
        complete completed finished done ran running working operating functioning successful
        successfully succeeded reporting reports
    """,
    "N": "no zero 0 without",
    "Z": "nothing",
    # That there are none of these is no news.
    "B": """
        issue issues problem problems error errors failure failures alert alerts alarm alarms warning
        warnings incident incidents anomaly anomalies outage outages concerns findings regressions
        vulnerabilities threats change changes updates news action actions action_items attention
        intervention
    """,
    # That there are none of these may be news, unless none that are new.
    "M": "messages mail email emails items events activity notifications tasks information developments",
    "J": """
        new unusual notable noteworthy significant important urgent further open active pending
        outstanding unread suspicious abnormal actionable wrong amiss special interesting of_note
        out_of_the_ordinary
    """,
    "V": """
        found detected reported observed seen needed required necessary to_report to_do to_see to_flag
        to_note to_share to_add to_act_on to_worry_about changed happened needs requires needing
        requiring that_needs that_requires
    """,
    "O": "or nor",
    "&": "and with",
    # A whole report, in any language.
    "P": """
        business_as_usual so_far_so_good all_s_well still_alive alles_in_ordnung alles_ok alles_gut
        alles_ruhig alles_im_grünen_bereich nichts_zu_berichten nichts_zu_melden nichts_neues
        keine_probleme keine_probleme_gefunden keine_fehler keine_fehler_gefunden keine_auffälligkeiten
        keine_neuen_meldungen rien_à_signaler tout_va_bien tout_est_ok tout_est_normal tout_est_en_ordre
        aucun_problème aucun_problème_détecté aucune_anomalie rien_de_nouveau todo_bien todo_está_bien
        todo_en_orden todo_correcto todo_ok sin_novedad sin_novedades sin_problemas sin_incidencias
        nada_que_reportar nada_que_informar tudo_bem tudo_certo tudo_ok tudo_em_ordem nada_a_relatar
        nada_a_reportar sem_problemas sem_novidades tutto_ok tutto_bene tutto_a_posto
        niente_da_segnalare nulla_da_segnalare nessun_problema alles_in_orde niets_te_melden
        geen_problemen wszystko_w_porządku brak_problemów allt_är_bra inget_att_rapportera
        her_şey_yolunda sorun_yok все_в_порядке всё_в_порядке все_хорошо всё_хорошо все_нормально
        всё_нормально проблем_нет ошибок_нет проблем_не_обнаружено без_изменений все_гаразд
        mọi_thứ_đều_ổn semua_baik كل_شيء_على_ما_يرام 一切正常 全部正常
        系统正常 状态正常 心跳正常 运行正常 无异常 無異常 没有异常 未发现异常
        未发现问题 没有问题 无需处理 无事可报 異常なし 異常ありません 異常はありません 問題なし 問題ありません
        すべて正常 すべて正常です 全て正常です 特になし 이상_없음 이상_없습니다
        이상없음 문제_없음 모두_정상 모두_정상입니다
    """,
}

# Two texts that differ in one of these groups tell of different things.
OUTCOMES = {
    "not": """
        no not never none nothing without cannot cant t unable neither nicht kein keine pas aucun sans
        sin não nao sem non niet geen nie не нет без
    """,
    "failed": """
        fail fails failed failing failure failures broken broke red unsuccessful fehlgeschlagen échoué
        échec falló fallido falhou fallito сбой 失败 失敗 실패
    """,
    "error": "error errors errored exception fehler erreur ошибка 错误",
    "passed": """
        pass passes passed passing succeeded succeeds success successful successfully green ok
        erfolgreich réussi exitoso успешно 成功 通过 성공
    """,
    "down": "down offline unreachable unavailable unhealthy outage dead crashed disconnected 宕机 故障 障害 장애",
    "up": "up online reachable available healthy connected 正常 정상",
    "firing": "firing triggered",
    "resolved": "resolved recovered restored fixed cleared behoben résolu resuelto 恢复 解决 復旧 복구",
    "started": "started starting began resumed 开始 開始",
    "finished": "finished completed complete done 完成 完了 완료",
    "stopped": "stopped cancelled canceled aborted paused skipped killed 取消 停止",
    "late": "delayed postponed overdue expired timeout timed stuck blocked",
    "approved": "approved accepted granted allowed confirmed",
    "rejected": "rejected denied declined refused revoked",
    "opened": "opened reopened created added",
    "closed": "closed deleted removed",
    "merged": "merged",
    "reverted": "reverted rollback rolled",
    "enabled": "enabled",
    "disabled": "disabled off",
    "rose": "rose rising increased above high higher",
    "fell": "fell falling decreased dropped below low lower",
    "warning": "warning degraded",
    "critical": "critical fatal urgent emergency",
    # So that dismissing a fault elsewhere never hides one here.
    "production": "prod production",
}
# The same, for what is not a word by itself.
OUTCOME_MARKS = {
    "not": "不 未 没 沒 无 無 ない なし ません 않 못 없 ไม่",
    "failed": "❌ ✗ ✘ 🔴",
    "passed": "✅ ✓ ✔ 🟢",
    "warning": "⚠",
}

# A text repeats another whichever of these it has.
FILLERS = """
a an the is are was were be been has have had it its s this that of on in at to for by with and again still just
now please reminder fyi currently
"""
# A text does not repeat one that lacks one of these.
SPECIFICS = """
one two three four five six seven eight nine ten eleven twelve twice hundred thousand million all some staging
dev main master primary replica east west north south today tomorrow yesterday except but
"""
