#!/bin/sh
# Judges your work on the public cases: the file or folder that you name, or else the current folder.
kit=$(dirname "$0")
judge=$kit/.judge/judge
chmod +x "$judge" 2>/dev/null
"$judge" --version >/dev/null 2>&1 || judge=judge
if ! command -v "$judge" >/dev/null; then
    echo "The judge is not installed. It needs Linux; ask your teacher for a copy." >&2
    exit 3
fi
# Some ways of unpacking a zip lose the permission to run its programs.
find "$kit/cases" -path '*/support/*' -type f ! -perm -u+x | while IFS= read -r file; do
    if head -c 4 "$file" | grep -aq -e '^#!' -e ELF; then chmod +x "$file"; fi
done
if [ "$1" = --setup ]; then
    shift
    exec "$judge" setup --config "$kit/judge.toml" "$@"
fi
exec "$judge" run --config "$kit/judge.toml" --kit-script "$0" "$@"
