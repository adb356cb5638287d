from bisub.cli.main import main

main()
