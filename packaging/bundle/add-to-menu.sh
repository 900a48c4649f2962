#!/bin/sh
# Puts the sigdesk of this folder in the user's applications menu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
cat > "$menu/sigdesk.desktop" <<ENTRY
[Desktop Entry]
Type=Application
Name=sigdesk
Comment=Check the signatures on payment orders
Exec="$here/sigdesk-window" %F
Icon=$here/_internal/sigdesk.png
Categories=Office;Finance;
StartupWMClass=sigdesk
ENTRY
echo "sigdesk is in the applications menu."
