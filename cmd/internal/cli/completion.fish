# fish completion for PROGRAM
function __PROGRAM_complete
    set -l before (commandline -opc)
    set -l partial (commandline -ct)
    set -l flag "" # the start of --flag=value
    if set -l parts (string match -r -- '^((--[^=]+)=)(.*)' "$partial")
        set flag $parts[2]
        set -a before $parts[3]
        set partial $parts[4]
    end
    set -l found (PROGRAM __complete -- $before[2..] "$partial" 2>/dev/null)
    switch "$found"
        case :files
            set found (__fish_complete_path "$partial")
        case :dirs
            set found (__fish_complete_directories "$partial")
    end
    string join \n -- $flag$found
end
complete -c PROGRAM -f -a '(__PROGRAM_complete)'
