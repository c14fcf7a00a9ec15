# Sourced by the other scripts: moves to the project's root, and installs what is missing after saying so.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }
have() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    fail "this needs root, and there is no sudo. Run it as root, then try again: $*"
  fi
}

# apt_install WHAT PACKAGE...
apt_install() {
  have apt-get || fail "$1 is needed. Install it and try again."
  say "$1 is missing. Installing it with: apt-get install ${*:2}"
  # One unreachable third-party source fails the update, though the lists that we need have arrived.
  as_root apt-get update -qq || say "apt-get update failed; trying with the package lists as they are"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${@:2}" >/dev/null
}

need_rust() {
  have cargo || fail "Rust is needed. Install it from https://rustup.rs and try again."
  have cc || apt_install "A C compiler" gcc libc6-dev
}

# A snap doesn't count: it can see neither /tmp nor ~/.tabhand, where profiles, uploads and downloads are.
have_browser() {
  local name path
  for name in google-chrome google-chrome-stable chromium chromium-browser brave-browser microsoft-edge; do
    path=$(command -v "$name") || continue
    [[ $path == /snap/* ]] || grep -qI /snap/bin/ "$path" || return 0
  done
  for name in "Google Chrome" Chromium "Brave Browser" "Microsoft Edge"; do
    [ ! -d "/Applications/$name.app" ] || return 0
  done
  return 1
}

need_browser() {
  if have_browser; then
    return
  elif grep -qsx 'ID=ubuntu' /etc/os-release; then
    install_chrome
  else
    apt_install Chromium chromium chromium-sandbox fonts-liberation
  fi
}

install_chrome() {
  local url folder
  url="https://dl.google.com/linux/direct/google-chrome-stable_current_$(dpkg --print-architecture).deb"
  say "Ubuntu packages Chromium only as a snap, which can't reach tabhand's folders."
  say "Downloading Google's build of it, Chrome, from $url"
  have curl || apt_install curl curl ca-certificates
  folder=$(mktemp -d)
  chmod 755 "$folder"
  curl -fsSL -o "$folder/chrome.deb" "$url" ||
    fail "the download failed. Install any Chromium-based browser that is not a snap, and try again."
  apt_install Chrome "$folder/chrome.deb"
  rm -r "$folder"
}

need_python_manual() {
  [ -n "${PYTHON_MANUAL:-}" ] || compgen -G '/usr/share/doc/*/html/library/stdtypes.html' >/dev/null ||
    apt_install "The Python manual, which serves as a real site," python3-doc
}

# Into target/gitea, unless $GITEA names the program. The system's git stands in for conda-forge's.
need_gitea() {
  have git || apt_install git git
  [ -z "${GITEA:-}" ] && [ ! -x target/gitea/bin/gitea ] || return 0
  have micromamba ||
    fail "Gitea 1.25 is needed, as a real web app. Install micromamba, which fetches it, or set GITEA to the program."
  say "Installing Gitea from conda-forge into target/gitea"
  micromamba create --quiet --yes --no-deps --prefix "$PWD/target/gitea" --channel conda-forge gitea=1.25.5 >&2
}

# need_npm_packages FOLDER
need_npm_packages() {
  have npm || apt_install Node.js nodejs npm
  [ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ] ||
    fail "Node.js 20 or later is needed, and this is $(node --version). See https://nodejs.org"
  if ! npm ls --prefix "$1" >/dev/null 2>&1; then
    say "Installing the npm packages that $1/package.json pins"
    npm install --prefix "$1" --no-save --ignore-scripts --loglevel=error >&2
  fi
}
