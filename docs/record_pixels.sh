#!/usr/bin/env bash
# Makes docs/pixels.png: one view of the village in kitty, in half blocks on the left and real pixels on the right.
# Run it from the project's root after `cargo build --release`. KITTY names the kitty to run, of version 0.28 or later.
# It needs Debian's xvfb, kitty, libgl1-mesa-dri, fonts-dejavu-core, xdotool and imagemagick.
set -euo pipefail

declare -r program="${1:-target/release/tilescroll}" kitty="${KITTY:-kitty}"
work=$(mktemp -d)
declare -a started=()
trap 'kill "${started[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT

Xvfb -displayfd 3 -nolisten tcp -noreset -nocursor -dpi 96 -screen 0 1000x700x24 3>"$work/display" &
started+=($!)
until [ -s "$work/display" ]; do sleep 0.1; done
DISPLAY=":$(cat "$work/display")"
export DISPLAY LC_ALL=C.UTF-8

for glyphs in half image; do
    "$kitty" --config NONE -o font_size=10 -o remember_window_size=no -o initial_window_width=60c \
        -o initial_window_height=22c "$program" maps/village.tmx --at 131,31 --glyphs "$glyphs" --still &
    started+=($!)
    window=$(timeout 30 xdotool search --sync --onlyvisible --class kitty)
    xdotool windowfocus "$window"
    sleep 4
    # kitty's window is a pixel wider and higher than its cells.
    import -window "$window" -crop -1-1 +repage "$work/$glyphs.png"
    xdotool key q
    wait $!
    unset 'started[-1]'
done
convert "$work/half.png" -background none -gravity east -splice 12x0 "$work/image.png" +append -strip docs/pixels.png
