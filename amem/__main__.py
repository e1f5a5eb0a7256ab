from amem.entry import main

main()
