set -eu
options="--no-defaults --datadir=/var/lib/mysql --user=mysql"
chown mysql:mysql /var/lib/mysql
test -d /var/lib/mysql/mysql || mariadb-install-db $options --skip-test-db --force > /dev/null
cat > /tmp/init.sql <<SQL
CREATE DATABASE IF NOT EXISTS $MARIADB_DATABASE;
GRANT ALL ON $MARIADB_DATABASE.* TO '$MARIADB_USER'@'%' IDENTIFIED BY '$(cat "$MARIADB_PASSWORD_FILE")';
SQL
exec mariadbd $options --init-file=/tmp/init.sql --socket=/tmp/mariadb.sock --skip-name-resolve
