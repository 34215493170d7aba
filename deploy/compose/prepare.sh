# Each volume is mounted only where its secrets are needed.
set -eu

for file in /secret/password /setup/admin-password; do
    test -s "$file" || python -c "import secrets; print(secrets.token_hex(12), end='')" > "$file"
done
# This makes the token, if there is none yet.
selu-bridge pair --url http://sidecar:8790 > /dev/null 2>&1
cp /state/token /sidecar/token
selu-bridge plugin-zip --output /setup > /dev/null
cp /source/deploy/compose/*.php /setup/
chmod a+r /setup/* /sidecar/token
