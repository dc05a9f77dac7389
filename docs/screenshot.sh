#!/usr/bin/env bash
# Remakes docs/desk.png from the real demo in a real terminal. On Debian it needs:
# tmux xterm xvfb imagemagick fonts-dejavu-core fonts-noto-cjk
set -euo pipefail
cd "$(dirname "$0")/.."
[ -n "${INSIDE_XVFB:-}" ] || INSIDE_XVFB=1 exec xvfb-run -a -s '-screen 0 1600x900x24' bash docs/screenshot.sh

export LANG=C.UTF-8
work=$(mktemp -d)
terminal() { tmux -u -S "$work/tmux" -f /dev/null "$@"; }
trap 'terminal kill-server; rm -r "$work"' EXIT
wait_for() {
	for _ in $(seq 300); do
		terminal capture-pane -p | grep -q "$1" && return
		sleep 0.1
	done
	echo "the screen never showed: $1" >&2
	return 1
}

go build -o "$work/punchcard" ./cmd/punchcard
terminal new-session -d -x 80 -y 24 "TERM=tmux-256color $work/punchcard demo --lang en" \; set status off
xterm -geometry 80x24 -b 8 -fa 'DejaVu Sans Mono' -fd 'Noto Sans Mono CJK SC' -fs 13 -bg white -fg black -tn xterm-256color \
	-e tmux -u -S "$work/tmux" attach &
wait_for 'Swipe a card'
terminal send-keys ';8800001?' Enter
wait_for 'Redeem Facial'
sleep 1 # an Enter any sooner would be taken for the reader's
terminal send-keys Enter
wait_for CONFIRMED
sleep 1
import -window root -trim +repage -strip -colors 128 docs/desk.png
