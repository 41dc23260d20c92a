# bash completion for PROGRAM
_PROGRAM() {
    local partial=${COMP_WORDS[COMP_CWORD]} words=() word line
    # bash makes three words of --flag=value.
    [[ $partial == = ]] && partial=
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || words+=("$word")
    done
    COMPREPLY=()
    while IFS=$'\t' read -r line _; do
        case $line in
        :files) compopt -o default 2>/dev/null ;;
        :dirs) compopt -o dirnames 2>/dev/null ;;
        *) COMPREPLY+=("$line") ;;
        esac
    done < <(PROGRAM __complete -- "${words[@]}" "$partial" 2>/dev/null)
}
complete -F _PROGRAM PROGRAM
