#!/usr/bin/env bash
# Makes docs/demo.gif and docs/screenshot.png: the real program in kitty, photographed after each step.
# Run it from the project's root after `cargo build --release`.
# It needs Debian's xvfb, kitty, libgl1-mesa-dri, fonts-dejavu-core, xdotool, imagemagick and gifsicle.
set -euo pipefail

declare -r program="${1:-target/release/tilescroll}"
work=$(mktemp -d)
declare -a started=() frames=()
trap 'kill "${started[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT

Xvfb -displayfd 3 -nolisten tcp -nocursor -dpi 96 -screen 0 1000x700x24 3>"$work/display" &
started+=($!)
until [ -s "$work/display" ]; do sleep 0.1; done
DISPLAY=":$(cat "$work/display")"
export DISPLAY LC_ALL=C.UTF-8
kitty --config NONE -o font_size=10 -o remember_window_size=no -o initial_window_width=104c \
    -o initial_window_height=30c "$program" maps --at 480,352 --speed 0 &
started+=($!)
window=$(xdotool search --sync --onlyvisible --class kitty)
xdotool windowfocus "$window"
sleep 2

# shot HUNDREDTHS [KEY...]: presses the keys, and shows the result for that long.
shot() {
    local -r delay=$1 file="$work/${#frames[@]}.gif"
    shift
    [ $# = 0 ] || xdotool key "$@"
    sleep 0.3
    import -window "$window" +dither "$file"
    frames+=(--delay "$delay" "$file")
}

# The program starts in the list of maps, and the animation on the island.
shot 120 i s l a n d Return
for _ in {1..14}; do shot 4 Left Left; done
for _ in {1..16}; do shot 4 Up; done
for _ in {1..14}; do shot 4 Right Right; done
shot 120 m
shot 160 i
import -window "$window" -strip docs/screenshot.png
shot 70 i m minus
shot 70 minus
shot 70 minus
shot 140 0
# Back from the fit and the zoom, which the next map would keep.
xdotool key 0 plus plus plus
shot 110 f
shot 110 Up
shot 130 v i l
shot 90 Return
shot 180 slash c o t t a g e
shot 110 Return
shot 110 n
shot 110 Escape o
shot 200 minus
xdotool key q
gifsicle --loop --optimize=3 --no-warnings "${frames[@]}" --output docs/demo.gif
