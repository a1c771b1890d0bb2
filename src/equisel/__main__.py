from equisel.cli.main import main

main()
