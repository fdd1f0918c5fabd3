#!/bin/sh
# Installs the peers that are programs; pip brings the others.
set -eu
command -v pngquant >/dev/null && command -v convert >/dev/null && exit
[ "$(id -u)" = 0 ] && sudo= || sudo=sudo
$sudo apt-get update -qq
$sudo apt-get install -y -qq --no-install-recommends imagemagick pngquant
