#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing. Elsewhere it only names them.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If a step fails, install your system's equivalents of: $*" >&2
    exit 0
fi

missing=()
for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing system packages: ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
((EUID == 0)) || apt=(sudo "${apt[@]}")
# One unreachable source fails the update, though the others may have all that is needed.
"${apt[@]}" update || true
if ! "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null; then
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
fi
