# Stands in for a git filter, such as Git LFS, that cannot run in the sandbox.
#
#   filter.sh TABLE USER_OBJECTS STATE clean|smudge FILE
#
# TABLE/files/FILE pairs the blob that the user has staged with the content of their file:
#
#   smudge-BLOB     holds the content
#   clean-CONTENT   is named by the content's object ID, and holds the blob's
#
# TABLE/any has the same pairs for files that have been moved. New content passes
# through unchanged in both directions. STATE is a writable folder.

table=$1 user_objects=$2 state=$3 direction=$4 file=$5
pair=$table/files/$file
borrowed=$state/files/$file

input=$(mktemp) || exit
trap 'rm -f "$input"' EXIT
cat >"$input" || exit
id=$(git hash-object --no-filters --stdin <"$input") || exit

clean() {
	for dir in "$borrowed" "$pair" "$table/any"; do
		if [ -f "$dir/clean-$id" ]; then
			git cat-file blob "$(cat "$dir/clean-$id")"
			return
		fi
	done
	mkdir -p "$state/new" && : >"$state/new/$id"
	cat "$input"
}

# Is this a blob that went through the user's real filter, which we cannot undo?
is_users() {
	[ -s "$input" ] && [ ! -e "$state/new/$id" ] &&
		GIT_OBJECT_DIRECTORY=$user_objects git cat-file -e "$1" 2>/dev/null
}

# Gives the file's current content for another of its versions, because a pointer or
# ciphertext in its place would be proposed. It then cleans to that version again.
borrow_current() {
	echo "vouch: this version of $file needs a filter that cannot run here, so it keeps its current content" >&2
	set -- "$1" "$pair"/clean-*
	mkdir -p "$borrowed" && echo "$1" >"$borrowed/${2##*/}"
	cat "$pair"/smudge-*
}

smudge() {
	rm -f "$borrowed"/clean-*
	# Git converts line endings before it runs a filter, so the input may not be the blob itself.
	unconverted=$(tr -d '\r' <"$input" | git hash-object --no-filters --stdin)
	for dir in "$pair" "$table/any"; do
		for blob in "$id" "$unconverted"; do
			if [ -f "$dir/smudge-$blob" ]; then
				cat "$dir/smudge-$blob"
				return
			fi
		done
	done
	for blob in "$id" "$unconverted"; do
		if [ -d "$pair" ] && is_users "$blob"; then
			borrow_current "$blob"
			return
		elif is_users "$blob"; then
			echo "vouch: $file needs a filter that cannot run here, so it cannot be checked out" >&2
			return 1
		fi
	done
	cat "$input"
}

case $direction in
clean) clean ;;
smudge) smudge ;;
esac
