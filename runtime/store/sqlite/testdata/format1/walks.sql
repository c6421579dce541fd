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
INSERT INTO dendron_entries VALUES (CAST('walk/idle' AS BLOB), 2652506654493777160, 1798912538374, 1798998938375, CAST('{"format":1,"origin":"VRBDR3C4PWJFM22XBQSOSWTLZP","writer":"JXGDJMBV6O6XOTUYOXYZAMYSGW"}
{"version":1,"package":"shop","program":"c69dce35644e1420","tree":"desk","nodes":[{"in":0,"key":"","index":0,"vars":{"lookup":"{\"id\":\"A\"}"}},{"in":0,"key":"lookup","tool":"lookup","index":1,"history":{"attempts":1,"last_attempt":1,"last_success":1}},{"in":1,"key":"refund","tool":"refund","index":2}],"at":1,"rest":-1,"open":[2],"answers":[{"id":"1","digest":102017223,"text":"{\"id\":\"A\"}","json":true}]}' AS BLOB));
INSERT INTO dendron_entries VALUES (CAST('walk/running' AS BLOB), 1587057246154794529, 1798912538376, 1798998968377, CAST('{"format":1,"origin":"SCMZ5M3KPRSSRUSDWGSV2QICEV","writer":"ALC2WDGMGC5HEUR2B6TEHBLPOI","lease_ms":30000}
{"version":1,"package":"shop","program":"c69dce35644e1420","tree":"desk","nodes":[{"in":0,"key":"","index":0,"vars":{"lookup":"{\"id\":\"A\"}"}},{"in":0,"key":"lookup","tool":"lookup","index":1,"history":{"attempts":1,"last_attempt":1,"last_success":1}},{"in":1,"key":"refund","tool":"refund","index":2,"history":{"attempts":1,"last_attempt":2}}],"at":1,"rest":-1,"open":[2],"answers":[{"id":"1","digest":102017223,"text":"{\"id\":\"A\"}","json":true}],"running":{"step":2,"id":"2","digest":685968168,"args":"{\"amount\":5,\"id\":\"A\"}"}}' AS BLOB));
CREATE INDEX dendron_entries_expires ON dendron_entries (expires) WHERE expires IS NOT NULL;
COMMIT;
