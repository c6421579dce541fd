BEGIN;
CREATE TABLE dendron_schema (version INTEGER PRIMARY KEY);
INSERT INTO dendron_schema VALUES (1);
CREATE TABLE dendron_entries (
	key     BLOB NOT NULL PRIMARY KEY,
	version BIGINT NOT NULL,
	written BIGINT NOT NULL,
	expires BIGINT,
	value   BLOB NOT NULL
);
INSERT INTO dendron_entries VALUES (CAST('flow-process/UULR6ADFCLXCNJLIIUXZ62ANYM' AS BLOB), 6053885339054180784, 1798912538919, 1798912548920, CAST('' AS BLOB));
INSERT INTO dendron_entries VALUES (CAST('flow-decision/decided/cac34190fe6c' AS BLOB), 6930725101874180636, 1798912538930, NULL, CAST('{"kind":"decided","key":"cac34190fe6c","decision":{"action":"approve"},"at":"2027-01-02T17:55:38.930347306Z"}' AS BLOB));
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO dbos_migrations VALUES (129);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)),
    updated_at INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" INTEGER DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" INTEGER DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL);
INSERT INTO workflow_status VALUES ('dendron/finished/0', 'SUCCESS', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538920, 1798912538921, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'dendron', NULL, 0, 0, 1798912538921, NULL, NULL, NULL, 0, 'dendron', '725743cf-1d61-4bdb-85b3-f979020dc27f', NULL);
INSERT INTO workflow_status VALUES ('dendron/failed/0', 'SUCCESS', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538923, 1798912538924, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'dendron', NULL, 0, 0, 1798912538924, NULL, NULL, NULL, 0, 'dendron', '4607bad4-df6b-421d-9476-88d7e0416418', NULL);
INSERT INTO workflow_status VALUES ('dendron/unknown/0', 'SUCCESS', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538925, 1798912538926, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'dendron', NULL, 0, 0, 1798912538926, NULL, NULL, NULL, 0, 'dendron', '94020ccc-213c-42c6-93d8-6c3d86897058', NULL);
INSERT INTO workflow_status VALUES ('dendron/approval/0', 'SUCCESS', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538926, 1798912538927, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'dendron', NULL, 0, 0, 1798912538927, NULL, NULL, NULL, 0, 'dendron', 'cc8a9618-bfce-4f1f-a26d-1c244923933d', NULL);
INSERT INTO workflow_status VALUES ('dendron/decided/0', 'SUCCESS', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538927, 1798912538928, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'dendron', NULL, 0, 0, 1798912538928, NULL, NULL, NULL, 0, 'dendron', '5dfe92a1-edde-46d6-bc33-e6e45454cbd1', NULL);
INSERT INTO workflow_status VALUES ('dendron/agent-finished/0', 'SUCCESS', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538931, 1798912538933, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'dendron', NULL, 0, 0, 1798912538933, NULL, NULL, NULL, 0, 'dendron', 'd33f496c-51de-446e-93cc-ba788443be18', NULL);
INSERT INTO workflow_status VALUES ('dendron/agent-approval/0', 'SUCCESS', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538933, 1798912538935, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'dendron', NULL, 0, 0, 1798912538935, NULL, NULL, NULL, 0, 'dendron', '25c22ca5-240f-4823-a37d-3bcc9f77fa5e', NULL);
INSERT INTO workflow_status VALUES ('dendron/agent-question/0', 'SUCCESS', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538937, 1798912538939, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 'dendron', NULL, 0, 0, 1798912538939, NULL, NULL, NULL, 0, 'dendron', 'd281564a-7b1f-4581-b0de-c2d0f817cb3f', NULL);
INSERT INTO workflow_status VALUES ('dendron/interrupted/0', 'PENDING', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538940, 1798912538940, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, '1eeb8d7b-9f01-440d-95bf-66258082f658', NULL, 'dendron', NULL, 0, 0, NULL, NULL, NULL, NULL, 0, 'dendron', '1eeb8d7b-9f01-440d-95bf-66258082f658', NULL);
INSERT INTO workflow_status VALUES ('dendron/reading/0', 'PENDING', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538940, 1798912538940, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, '86f303f7-53ee-4e9a-8817-48b543afcc49', NULL, 'dendron', NULL, 0, 0, NULL, NULL, NULL, NULL, 0, 'dendron', '86f303f7-53ee-4e9a-8817-48b543afcc49', NULL);
INSERT INTO workflow_status VALUES ('dendron/agent-interrupted/0', 'PENDING', 'dendron.session', '', '', CAST('null' AS BLOB), NULL, NULL, NULL, 'UULR6ADFCLXCNJLIIUXZ62ANYM', 1798912538940, 1798912538940, 'format-1', '', NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, '7bc6da03-21bc-47a8-b6e6-605c37931a4a', NULL, 'dendron', NULL, 0, 0, NULL, NULL, NULL, NULL, 0, 'dendron', '7bc6da03-21bc-47a8-b6e6-605c37931a4a', NULL);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE event_dispatch_kv (
    service_name TEXT NOT NULL,
    workflow_fn_name TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT,
    update_seq NUMERIC,
    update_time NUMERIC,
    PRIMARY KEY (service_name, workflow_fn_name, key)
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL);
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)),
    created_at INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER))
, "application_name" TEXT DEFAULT NULL);
INSERT INTO application_versions VALUES ('244332af-81d0-4e15-8b81-6d1de45a5555', 'format-1', 1798912538918, 1798912538918, 'dendron');
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)),
    updated_at INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER))
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER))
);
INSERT INTO workflow_input VALUES ('dendron/finished/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"finished","package":"desk","flow":"give_back","fingerprint":"84f71627ad4cd00c","at":"2027-01-02T17:55:38.919570424Z","input":{"amount":5,"query":"first"}},"turn":[{"kind":"started","key":"order","tool":"lookup","at":"2027-01-02T17:55:38.920687921Z"}]}', 1798912538920);
INSERT INTO workflow_input VALUES ('dendron/failed/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"failed","package":"desk","flow":"give_back","fingerprint":"84f71627ad4cd00c","at":"2027-01-02T17:55:38.923199199Z","input":{"amount":5,"query":"first"}},"turn":[{"kind":"started","key":"order","tool":"lookup","at":"2027-01-02T17:55:38.923391205Z"}]}', 1798912538923);
INSERT INTO workflow_input VALUES ('dendron/unknown/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"unknown","package":"desk","flow":"give_back","fingerprint":"84f71627ad4cd00c","at":"2027-01-02T17:55:38.924905195Z","input":{"amount":5,"query":"first"}},"turn":[{"kind":"started","key":"order","tool":"lookup","at":"2027-01-02T17:55:38.925149169Z"}]}', 1798912538925);
INSERT INTO workflow_input VALUES ('dendron/approval/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"approval","package":"desk","flow":"give_back","fingerprint":"84f71627ad4cd00c","at":"2027-01-02T17:55:38.926749707Z","input":{"amount":99,"query":"first"}},"turn":[{"kind":"started","key":"order","tool":"lookup","at":"2027-01-02T17:55:38.926957798Z"}]}', 1798912538926);
INSERT INTO workflow_input VALUES ('dendron/decided/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"decided","package":"desk","flow":"give_back","fingerprint":"84f71627ad4cd00c","at":"2027-01-02T17:55:38.928505147Z","input":{"amount":99,"query":"first"}},"turn":[{"kind":"started","key":"order","tool":"lookup","at":"2027-01-02T17:55:38.928632617Z"}]}', 1798912538927);
INSERT INTO workflow_input VALUES ('dendron/agent-finished/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"agent-finished","package":"desk","flow":"delegate","fingerprint":"1eac5a2bdb44c33c","at":"2027-01-02T17:55:38.930823366Z","input":{"task":"A small refund."}},"turn":[{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.930933641Z"}]}', 1798912538931);
INSERT INTO workflow_input VALUES ('dendron/agent-approval/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"agent-approval","package":"desk","flow":"delegate","fingerprint":"1eac5a2bdb44c33c","at":"2027-01-02T17:55:38.934604218Z","input":{"task":"A large refund."}},"turn":[{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.934785939Z"}]}', 1798912538933);
INSERT INTO workflow_input VALUES ('dendron/agent-question/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"agent-question","package":"desk","flow":"delegate","fingerprint":"1eac5a2bdb44c33c","at":"2027-01-02T17:55:38.937359219Z","input":{"task":"An unclear refund."}},"turn":[{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.93748001Z"}]}', 1798912538937);
INSERT INTO workflow_input VALUES ('dendron/interrupted/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"interrupted","package":"desk","flow":"give_back","fingerprint":"84f71627ad4cd00c","at":"2027-01-02T17:55:38.939707393Z","input":{"amount":5,"query":"first"}},"turn":[{"kind":"started","key":"order","tool":"lookup","at":"2027-01-02T17:55:38.939871568Z"}]}', 1798912538940);
INSERT INTO workflow_input VALUES ('dendron/reading/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"reading","package":"desk","flow":"give_back","fingerprint":"84f71627ad4cd00c","at":"2027-01-02T17:55:38.941036887Z","input":{"amount":5,"query":"first"}},"turn":[{"kind":"started","key":"order","tool":"lookup","at":"2027-01-02T17:55:38.941213821Z"}]}', 1798912538940);
INSERT INTO workflow_input VALUES ('dendron/agent-interrupted/0', '{"process":"UULR6ADFCLXCNJLIIUXZ62ANYM","header":{"format":1,"id":"agent-interrupted","package":"desk","flow":"delegate","fingerprint":"1eac5a2bdb44c33c","at":"2027-01-02T17:55:38.941660598Z","input":{"task":"A small refund."}},"turn":[{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.94185592Z"}]}', 1798912538941);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER))
);
INSERT INTO workflow_output VALUES ('dendron/finished/0', '{"status":"succeeded","turn":[{"kind":"ended","key":"told","value":"ok","at":"2027-01-02T17:55:38.922784831Z"},{"kind":"closed","value":"R-1","at":"2027-01-02T17:55:38.92279088Z"}]}', '', 1798912538921);
INSERT INTO workflow_output VALUES ('dendron/failed/0', '{"status":"failed","turn":[{"kind":"ended","key":"receipt","outcome":3,"error":"bank closed","at":"2027-01-02T17:55:38.924535343Z"},{"kind":"closed","node":"receipt","tool":"refund","outcome":3,"error":"bank closed","at":"2027-01-02T17:55:38.924541933Z"}]}', '', 1798912538924);
INSERT INTO workflow_output VALUES ('dendron/unknown/0', '{"status":"failed","turn":[{"kind":"ended","key":"receipt","outcome":4,"error":"the outcome is unknown","at":"2027-01-02T17:55:38.926371783Z"},{"kind":"closed","node":"receipt","tool":"refund","outcome":4,"error":"the outcome is unknown","at":"2027-01-02T17:55:38.926377842Z"}]}', '', 1798912538926);
INSERT INTO workflow_output VALUES ('dendron/approval/0', '{"status":"waiting","turn":[{"kind":"asked","key":"receipt:approval","tool":"refund","wait":{"id":"a8e8414c721f","kind":"approval","node":"receipt","call":"approval/receipt","tool":"refund","args":{"id":"A","amount":99}},"at":"2027-01-02T17:55:38.927997119Z"},{"kind":"parked","at":"2027-01-02T17:55:38.928006753Z"}]}', '', 1798912538927);
INSERT INTO workflow_output VALUES ('dendron/decided/0', '{"status":"waiting","turn":[{"kind":"asked","key":"receipt:approval","tool":"refund","wait":{"id":"cac34190fe6c","kind":"approval","node":"receipt","call":"decided/receipt","tool":"refund","args":{"id":"A","amount":99}},"at":"2027-01-02T17:55:38.929679549Z"},{"kind":"parked","at":"2027-01-02T17:55:38.929685098Z"}]}', '', 1798912538928);
INSERT INTO workflow_output VALUES ('dendron/agent-finished/0', '{"status":"succeeded","turn":[{"kind":"ended","key":"told","value":"ok","at":"2027-01-02T17:55:38.934237421Z"},{"kind":"closed","value":"Done.","at":"2027-01-02T17:55:38.934242338Z"}]}', '', 1798912538933);
INSERT INTO workflow_output VALUES ('dendron/agent-approval/0', '{"status":"waiting","turn":[{"kind":"asked","key":"said/approval 04a9078944812aa9771bfefa","within":"said","tool":"refund","wait":{"id":"4788316da191","kind":"approval","node":"said","call":"agent-approval/said/2.1","tool":"refund","args":{"amount":99,"id":"A"}},"at":"2027-01-02T17:55:38.936863199Z"},{"kind":"parked","at":"2027-01-02T17:55:38.936896809Z"}]}', '', 1798912538937);
INSERT INTO workflow_output VALUES ('dendron/agent-question/0', '{"status":"waiting","turn":[{"kind":"asked","key":"said/2.1 question","within":"said","wait":{"id":"ce39a6f91c31","kind":"question","node":"said","question":{"agent":"clerk","question":"How much?"}},"at":"2027-01-02T17:55:38.93922961Z"},{"kind":"parked","at":"2027-01-02T17:55:38.939248248Z"}]}', '', 1798912538939);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO operation_outputs VALUES ('dendron/finished/0', 0, 'turn', '[{"kind":"ended","key":"order","value":{"id":"A","total":100},"at":"2027-01-02T17:55:38.921708004Z"},{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.921727132Z"}]', NULL, NULL, 1798912538921, 1798912538921, 'dendron', 'dendron', 1798912538920);
INSERT INTO operation_outputs VALUES ('dendron/finished/0', 1, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.9221342Z"},{"kind":"started","key":"receipt","tool":"refund","at":"2027-01-02T17:55:38.922164365Z"}]', NULL, NULL, 1798912538922, 1798912538922, 'dendron', 'dendron', 1798912538921);
INSERT INTO operation_outputs VALUES ('dendron/finished/0', 2, 'turn', '[{"kind":"ended","key":"receipt","value":"R-1","at":"2027-01-02T17:55:38.922477362Z"},{"kind":"started","key":"told","tool":"notify","at":"2027-01-02T17:55:38.922494087Z"}]', NULL, NULL, 1798912538922, 1798912538922, 'dendron', 'dendron', 1798912538921);
INSERT INTO operation_outputs VALUES ('dendron/failed/0', 0, 'turn', '[{"kind":"ended","key":"order","value":{"id":"A","total":100},"at":"2027-01-02T17:55:38.923844312Z"},{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.923859705Z"}]', NULL, NULL, 1798912538923, 1798912538923, 'dendron', 'dendron', 1798912538923);
INSERT INTO operation_outputs VALUES ('dendron/failed/0', 1, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.924193142Z"},{"kind":"started","key":"receipt","tool":"refund","at":"2027-01-02T17:55:38.924202696Z"}]', NULL, NULL, 1798912538924, 1798912538924, 'dendron', 'dendron', 1798912538924);
INSERT INTO operation_outputs VALUES ('dendron/unknown/0', 0, 'turn', '[{"kind":"ended","key":"order","value":{"id":"A","total":100},"at":"2027-01-02T17:55:38.925597373Z"},{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.925614759Z"}]', NULL, NULL, 1798912538925, 1798912538925, 'dendron', 'dendron', 1798912538925);
INSERT INTO operation_outputs VALUES ('dendron/unknown/0', 1, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.926044064Z"},{"kind":"started","key":"receipt","tool":"refund","at":"2027-01-02T17:55:38.92605462Z"}]', NULL, NULL, 1798912538926, 1798912538926, 'dendron', 'dendron', 1798912538926);
INSERT INTO operation_outputs VALUES ('dendron/approval/0', 0, 'turn', '[{"kind":"ended","key":"order","value":{"id":"A","total":100},"at":"2027-01-02T17:55:38.927366498Z"},{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.92738144Z"}]', NULL, NULL, 1798912538927, 1798912538927, 'dendron', 'dendron', 1798912538926);
INSERT INTO operation_outputs VALUES ('dendron/approval/0', 1, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.927699434Z"},{"kind":"started","key":"receipt:approval","tool":"refund","at":"2027-01-02T17:55:38.927708268Z"}]', NULL, NULL, 1798912538927, 1798912538927, 'dendron', 'dendron', 1798912538926);
INSERT INTO operation_outputs VALUES ('dendron/decided/0', 0, 'turn', '[{"kind":"ended","key":"order","value":{"id":"A","total":100},"at":"2027-01-02T17:55:38.929041517Z"},{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.929055949Z"}]', NULL, NULL, 1798912538929, 1798912538929, 'dendron', 'dendron', 1798912538928);
INSERT INTO operation_outputs VALUES ('dendron/decided/0', 1, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.929384789Z"},{"kind":"started","key":"receipt:approval","tool":"refund","at":"2027-01-02T17:55:38.929393362Z"}]', NULL, NULL, 1798912538929, 1798912538929, 'dendron', 'dendron', 1798912538928);
INSERT INTO operation_outputs VALUES ('dendron/agent-finished/0', 0, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.931334259Z"},{"kind":"started","key":"said","tool":"clerk","at":"2027-01-02T17:55:38.931357694Z"}]', NULL, NULL, 1798912538931, 1798912538931, 'dendron', 'dendron', 1798912538931);
INSERT INTO operation_outputs VALUES ('dendron/agent-finished/0', 1, 'turn', '[{"kind":"ended","key":"said/1 model","within":"said","value":{"message":{"role":"","calls":[{"name":"lookup","args":"{\"query\":\"first\"}"}]}},"at":"2027-01-02T17:55:38.931922586Z"}]', NULL, NULL, 1798912538931, 1798912538932, 'dendron', 'dendron', 1798912538932);
INSERT INTO operation_outputs VALUES ('dendron/agent-finished/0', 2, 'turn', '[{"kind":"ended","key":"said/1.1 lookup","within":"said","tool":"lookup","value":{"result":"{\"id\":\"A\",\"total\":100}"},"at":"2027-01-02T17:55:38.932304997Z"}]', NULL, NULL, 1798912538932, 1798912538932, 'dendron', 'dendron', 1798912538932);
INSERT INTO operation_outputs VALUES ('dendron/agent-finished/0', 3, 'turn', '[{"kind":"ended","key":"said/2 model","within":"said","value":{"message":{"role":"","calls":[{"name":"refund","args":"{\"amount\":5}"}]}},"at":"2027-01-02T17:55:38.932626106Z"}]', NULL, NULL, 1798912538932, 1798912538932, 'dendron', 'dendron', 1798912538932);
INSERT INTO operation_outputs VALUES ('dendron/agent-finished/0', 4, 'turn', '[{"kind":"started","key":"said/2.1 refund","within":"said","tool":"refund","at":"2027-01-02T17:55:38.932965172Z"}]', NULL, NULL, 1798912538932, 1798912538933, 'dendron', 'dendron', 1798912538933);
INSERT INTO operation_outputs VALUES ('dendron/agent-finished/0', 5, 'turn', '[{"kind":"ended","key":"said/2.1 refund","within":"said","tool":"refund","value":{"result":"\"R-1\""},"at":"2027-01-02T17:55:38.933263057Z"}]', NULL, NULL, 1798912538933, 1798912538933, 'dendron', 'dendron', 1798912538933);
INSERT INTO operation_outputs VALUES ('dendron/agent-finished/0', 6, 'turn', '[{"kind":"ended","key":"said/3 model","within":"said","value":{"message":{"role":"","text":"Done."}},"at":"2027-01-02T17:55:38.93358702Z"}]', NULL, NULL, 1798912538933, 1798912538933, 'dendron', 'dendron', 1798912538933);
INSERT INTO operation_outputs VALUES ('dendron/agent-finished/0', 7, 'turn', '[{"kind":"ended","key":"said","value":"Done.","at":"2027-01-02T17:55:38.933918084Z"},{"kind":"started","key":"told","tool":"notify","at":"2027-01-02T17:55:38.933933277Z"}]', NULL, NULL, 1798912538933, 1798912538933, 'dendron', 'dendron', 1798912538933);
INSERT INTO operation_outputs VALUES ('dendron/agent-approval/0', 0, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.93536242Z"},{"kind":"started","key":"said","tool":"clerk","at":"2027-01-02T17:55:38.935377362Z"}]', NULL, NULL, 1798912538935, 1798912538935, 'dendron', 'dendron', 1798912538934);
INSERT INTO operation_outputs VALUES ('dendron/agent-approval/0', 1, 'turn', '[{"kind":"ended","key":"said/1 model","within":"said","value":{"message":{"role":"","calls":[{"name":"lookup","args":"{\"query\":\"first\"}"}]}},"at":"2027-01-02T17:55:38.935763859Z"}]', NULL, NULL, 1798912538935, 1798912538935, 'dendron', 'dendron', 1798912538934);
INSERT INTO operation_outputs VALUES ('dendron/agent-approval/0', 2, 'turn', '[{"kind":"ended","key":"said/1.1 lookup","within":"said","tool":"lookup","value":{"result":"{\"id\":\"A\",\"total\":100}"},"at":"2027-01-02T17:55:38.936110897Z"}]', NULL, NULL, 1798912538936, 1798912538936, 'dendron', 'dendron', 1798912538935);
INSERT INTO operation_outputs VALUES ('dendron/agent-approval/0', 3, 'turn', '[{"kind":"ended","key":"said/2 model","within":"said","value":{"message":{"role":"","calls":[{"name":"refund","args":"{\"amount\":99}"}]}},"at":"2027-01-02T17:55:38.936489371Z"}]', NULL, NULL, 1798912538936, 1798912538936, 'dendron', 'dendron', 1798912538935);
INSERT INTO operation_outputs VALUES ('dendron/agent-question/0', 0, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.937913887Z"},{"kind":"started","key":"said","tool":"clerk","at":"2027-01-02T17:55:38.937928729Z"}]', NULL, NULL, 1798912538937, 1798912538938, 'dendron', 'dendron', 1798912538938);
INSERT INTO operation_outputs VALUES ('dendron/agent-question/0', 1, 'turn', '[{"kind":"ended","key":"said/1 model","within":"said","value":{"message":{"role":"","calls":[{"name":"lookup","args":"{\"query\":\"first\"}"}]}},"at":"2027-01-02T17:55:38.938276608Z"}]', NULL, NULL, 1798912538938, 1798912538938, 'dendron', 'dendron', 1798912538938);
INSERT INTO operation_outputs VALUES ('dendron/agent-question/0', 2, 'turn', '[{"kind":"ended","key":"said/1.1 lookup","within":"said","tool":"lookup","value":{"result":"{\"id\":\"A\",\"total\":100}"},"at":"2027-01-02T17:55:38.938618468Z"}]', NULL, NULL, 1798912538938, 1798912538938, 'dendron', 'dendron', 1798912538938);
INSERT INTO operation_outputs VALUES ('dendron/agent-question/0', 3, 'turn', '[{"kind":"ended","key":"said/2 model","within":"said","value":{"message":{"role":"","calls":[{"name":"ask_user","args":"{\"question\":\"How much?\"}"}]}},"at":"2027-01-02T17:55:38.938935351Z"}]', NULL, NULL, 1798912538938, 1798912538938, 'dendron', 'dendron', 1798912538939);
INSERT INTO operation_outputs VALUES ('dendron/interrupted/0', 0, 'turn', '[{"kind":"ended","key":"order","value":{"id":"A","total":100},"at":"2027-01-02T17:55:38.940368981Z"},{"kind":"started","key":"held","tool":"reserve","at":"2027-01-02T17:55:38.9403822Z"}]', NULL, NULL, 1798912538940, 1798912538940, 'dendron', 'dendron', 1798912538940);
INSERT INTO operation_outputs VALUES ('dendron/interrupted/0', 1, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.940703069Z"},{"kind":"started","key":"receipt","tool":"refund","at":"2027-01-02T17:55:38.940712744Z"}]', NULL, NULL, 1798912538940, 1798912538940, 'dendron', 'dendron', 1798912538940);
INSERT INTO operation_outputs VALUES ('dendron/agent-interrupted/0', 0, 'turn', '[{"kind":"ended","key":"held","value":"ok","at":"2027-01-02T17:55:38.942277068Z"},{"kind":"started","key":"said","tool":"clerk","at":"2027-01-02T17:55:38.942364368Z"}]', NULL, NULL, 1798912538942, 1798912538942, 'dendron', 'dendron', 1798912538941);
INSERT INTO operation_outputs VALUES ('dendron/agent-interrupted/0', 1, 'turn', '[{"kind":"ended","key":"said/1 model","within":"said","value":{"message":{"role":"","calls":[{"name":"lookup","args":"{\"query\":\"first\"}"}]}},"at":"2027-01-02T17:55:38.942972145Z"}]', NULL, NULL, 1798912538942, 1798912538943, 'dendron', 'dendron', 1798912538942);
INSERT INTO operation_outputs VALUES ('dendron/agent-interrupted/0', 2, 'turn', '[{"kind":"ended","key":"said/1.1 lookup","within":"said","tool":"lookup","value":{"result":"{\"id\":\"A\",\"total\":100}"},"at":"2027-01-02T17:55:38.943542647Z"}]', NULL, NULL, 1798912538943, 1798912538943, 'dendron', 'dendron', 1798912538942);
INSERT INTO operation_outputs VALUES ('dendron/agent-interrupted/0', 3, 'turn', '[{"kind":"ended","key":"said/2 model","within":"said","value":{"message":{"role":"","calls":[{"name":"refund","args":"{\"amount\":5}"}]}},"at":"2027-01-02T17:55:38.943855493Z"}]', NULL, NULL, 1798912538943, 1798912538943, 'dendron', 'dendron', 1798912538942);
INSERT INTO operation_outputs VALUES ('dendron/agent-interrupted/0', 4, 'turn', '[{"kind":"started","key":"said/2.1 refund","within":"said","tool":"refund","at":"2027-01-02T17:55:38.944166808Z"}]', NULL, NULL, 1798912538944, 1798912538944, 'dendron', 'dendron', 1798912538944);
CREATE INDEX dendron_entries_expires ON dendron_entries (expires) WHERE expires IS NOT NULL;
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms")
    WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from"
    ON "workflow_status" ("forked_from")
    WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id"
    ON "workflow_status" ("parent_workflow_id")
    WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id"
    ON "workflow_status" ("queue_name", "deduplication_id")
    WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending"
    ON "workflow_status" ("created_at")
    WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed"
    ON "workflow_status" ("status", "created_at")
    WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited"
    ON "workflow_status" ("queue_name", "started_at_epoch_ms")
    WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON "application_versions" ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON "application_versions" ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
COMMIT;
