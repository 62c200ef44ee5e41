from reviewapp.cli.main import main

main()
