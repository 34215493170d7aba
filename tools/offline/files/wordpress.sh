set -eu
if ! test -e /var/www/html/wp-config.php; then
    cp -R /usr/src/wordpress/. /stand-in/wp-config.php /var/www/html/
    chown -R www-data:www-data /var/www/html
fi
rm -f /run/apache.pid
exec apache2 -DFOREGROUND -f /stand-in/apache.conf
