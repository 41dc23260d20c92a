#compdef PROGRAM
_PROGRAM() {
    local -a before=("${(@Q)words[2,CURRENT-1]}") found
    compset -P '--[^=]#=' && before+=("${IPREFIX%=}")
    found=(${(f)"$(PROGRAM __complete -- "${before[@]}" "$PREFIX" 2>/dev/null)"})
    case $found in
    :files) _files ;;
    :dirs) _files -/ ;;
    *)
        found=("${(@)found/$'\t'/:}")
        _describe PROGRAM found
        ;;
    esac
}
if [[ $funcstack[1] == _PROGRAM ]]; then # loaded from $fpath
    _PROGRAM
else
    compdef _PROGRAM PROGRAM
fi
