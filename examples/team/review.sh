#!/bin/sh
# The note comes on standard input, and the result goes to standard output.
set -eu

# A script that has jq should build its requests with that.
note=$(tr '\001-\037' ' ' | sed 's/[\\"]/\\&/g; s/ *$//')
response=$(dendron send '{"askUser": {"question": "Publish this? '"$note"'", "choices": ["yes", "no"], "defaultValue": "no"}}')

case $response in
*'"text": "yes"'*) echo '{"approved": true}' ;;
*) echo '{"approved": false}' ;;
esac
