#!/bin/sh
exec php -r 'exit( (int) ! fsockopen( "127.0.0.1", 3306 ) );'
