# fish completion for PROGRAM
function __PROGRAM_complete
    set -l before (commandline -opc)
    set -l partial (commandline -ct)
    set -l found (PROGRAM __complete -- $before[2..] "$partial" 2>/dev/null)
    switch "$found"
        case :files
            __fish_complete_path "$partial"
        case :dirs
            __fish_complete_directories "$partial"
        case '*'
            string join \n -- $found
    end
end
complete -c PROGRAM -f -a '(__PROGRAM_complete)'
