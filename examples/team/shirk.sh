#!/bin/sh
# A denial makes dendron send exit with 1, and so this script too.
exec dendron send '{"delegate": {"delegateTo": "shirker", "task": {"text": "You do it."}}}'
