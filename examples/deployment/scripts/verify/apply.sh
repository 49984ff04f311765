#!/bin/sh
set -eu

grep -qx "host=$DATABASE_HOST" "$SETTINGS_FILE"
echo "The shop in $TIER uses $DATABASE_HOST."
# This stage lists no secret, so it has none.
echo "Password: ${DATABASE_PASSWORD:-withheld}. Token: ${CLOUD_TOKEN:-withheld}."
echo "verified=$DATABASE_HOST" >>"$STACKORDER_OUTPUTS"
