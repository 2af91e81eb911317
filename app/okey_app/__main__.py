from okey_app.cli import main

if __name__ == "__main__":
    main()
